from tetris_lab.cli import main

main()
