from kozmaca_env.cli import main

if __name__ == "__main__":
    main()
