"""SubRip, WebVTT and SubStation Alpha subtitles."""
