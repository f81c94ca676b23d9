"""What every screen shares: the settings, the file dialogs and the notice bar."""
