"""The app in the browser. It draws what `Assistant` gives, and holds no finance logic."""
