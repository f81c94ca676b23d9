"""The program round the views: start-up, menus and dialogs."""
