from harnessc.cli import main

main()
