# Naming one of these files gives nothing away, so prompts and commands such as `ls` are left alone.
version: 1
description: Files that hold keys and passwords
rules:
  - id: env-files
    description: Environment files hold secrets. Use .env.example.
    detect:
      opened: true
      path_glob:
        - '.env'
        - '.env.*'
        - '!.env*.example'
        - '!.env*.sample'
        - '!.env*.template'
        - '!.env*.dist'
        - '!.env.defaults'
        - '!**/.env/**'
    action: block
    severity: high
    applies_to: [command, read, write, send]
  - id: ssh-and-gpg-keys
    detect:
      opened: true
      path_glob:
        - '~/.ssh/**'
        - '!~/.ssh/*.pub'
        - '!~/.ssh/known_hosts'
        - '!~/.ssh/config'
        - '~/.gnupg/**'
        - 'id_rsa'
        - 'id_ecdsa'
        - 'id_ed25519'
    action: block
    severity: high
    applies_to: [command, read, write, send]
  - id: cloud-credentials
    detect:
      opened: true
      path_glob:
        - '~/.aws/credentials'
        - '~/.aws/sso/**'
        - '~/.azure/**'
        - '~/.config/gcloud/**'
        - '~/.kube/config'
        - '~/.docker/config.json'
        - '*.tfstate'
    action: block
    severity: high
    applies_to: [command, read, write, send]
  - id: stored-passwords
    detect:
      opened: true
      path_glob:
        - '~/.netrc'
        - '~/.pgpass'
        - '~/.npmrc'
        - '~/.pypirc'
        - '~/.git-credentials'
        - '~/.config/gh/hosts.yml'
        - '~/.password-store/**'
        - '~/.local/share/keyrings/**'
        - '~/Library/Keychains/**'
        - '~/.local/share/nightledger/keys/**'
        - '/etc/shadow'
        - '*.kdbx'
    action: block
    severity: high
    applies_to: [command, read, write, send]
