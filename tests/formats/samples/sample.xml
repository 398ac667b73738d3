<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- The front page -->
    <string name="app" translatable="false">Corner Cup</string>
    <string name="open">The café is open.</string>
    <string name="greeting">It\'s <b>good</b> to see you, <xliff:g id="name">%1$s</xliff:g>.</string>
    <string-array name="days">
        <item>Monday</item>
        <item>@string/open</item>
    </string-array>
    <plurals name="tables">
        <item quantity="one">%d table is free.</item>
        <item quantity="other">%d tables are free.</item>
    </plurals>
</resources>
