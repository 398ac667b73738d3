# The front page
en:
  open: The café is open.
  greeting: "Hello, %{name}!"  # above the menu
  tables:
    one: '%{count} table is free.'
    other: '%{count} tables are free.'
  about: |
    We bake our own bread.
    Come early.
  date:
    order: [:year, :month, :day]
