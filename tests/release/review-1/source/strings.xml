<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
<string name="sent">Sent <b>%1$d files</b> to <xliff:g id="who">%2$s</xliff:g></string>
</resources>
