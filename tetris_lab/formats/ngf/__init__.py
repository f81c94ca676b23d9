"""NestrisChamps's recordings of NES Tetris, which hold captured frames and no moves."""
