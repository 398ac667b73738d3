// What the user has entered outlasts a reload, and goes when the tab is closed.

export function stored(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(name)) ?? otherwise;
  } catch {
    return otherwise; // The browser may forbid storage.
  }
}

export function store(name, value) {
  try {
    sessionStorage.removeItem(name); // If the new value does not fit, the old one must not come back in its place.
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // The page works without it.
  }
}
