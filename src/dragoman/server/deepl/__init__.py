"""DeepL's API, as a layer over the service that also answers LibreTranslate's."""
