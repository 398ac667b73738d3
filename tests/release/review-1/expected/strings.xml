<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
<string name="sent"><xliff:g id="who">%2$s</xliff:g> a reçu <b>%1$d fichiers</b></string>
</resources>
