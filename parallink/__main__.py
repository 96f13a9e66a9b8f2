from parallink.cli import main

main()
