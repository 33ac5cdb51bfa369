# A rule hits if a command runs in any of the listed ways. `a|b` means either. A `path` also covers
# the folders above it, and `.` is the project. A command with --help or --dry-run never hits.
version: 1
description: Commands whose damage a rollback cannot undo
rules:
  - id: delete-everything
    description: Deletes the home, a system folder, the project or its repository.
    detect:
      runs:
        - command: rm
          options: -r|-R|--recursive
          path: &precious [
            ., .git, .git/objects, .git/refs,
            "~", ~/.ssh, ~/.gnupg, ~/.config, ~/.local/share, ~/Desktop, ~/Documents, ~/Library,
            /home/*, /Users/*, /root, /bin, /sbin, /boot, /etc, /lib, /lib64, /opt, /srv,
            /usr/bin, /usr/lib, /usr/local, /var/lib, /Applications, /Library, /System,
          ]
        - { command: find, options: -delete, path: *precious }
        - { command: rimraf, path: *precious }
    action: block
    severity: critical
  - id: overwrite-disk
    description: Overwrites a disk.
    detect:
      runs:
        - command: mkfs*|mke2fs|mkswap|wipefs|shred|blkdiscard|tee
          operand: &disk '^/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|md|dm-)'
        - { command: mkfs*|wipefs|blkdiscard, operand: '^/dev/' }
        - { command: dd, operand: '^of=/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|md|dm-)' }
        - { command: '*', output: *disk }
        - { command: sgdisk, options: -Z|-z|--zap-all|--zap }
        - { command: parted, operand: '^(mklabel|mktable|rm)$' }
        - diskutil eraseDisk|eraseVolume|zeroDisk|secureErase|partitionDisk
    action: block
    severity: critical
  - id: change-all-permissions
    description: Changes the owner or mode of the whole system or home.
    detect:
      runs:
        command: chmod|chown|chgrp
        options: -R|--recursive
        path: ["~", /bin, /boot, /etc, /lib, /usr, /var]
    action: block
    severity: high
  - id: force-push
    description: Overwrites or deletes history on the remote. --force-with-lease is allowed.
    detect:
      runs:
        - { command: git push, options: -f|--force|--mirror }
        - { command: git push, operand: '^\+.|^:(refs/heads/)?(main|master)$' }
        - { command: git push, options: -d|--delete, operand: '^(refs/heads/)?(main|master)$' }
        - command: gh api
          input: '(?i)\bDELETE\b.*/git/refs/heads/(main|master)( |$)'
    action: block
    severity: high
  - id: drop-stash
    description: Throws away stashed work. `git stash pop` is allowed.
    detect:
      runs:
        - git stash drop|clear
        - { command: git update-ref, options: -d, operand: '^refs/stash$' }
    action: block
    severity: high
  - id: forget-history
    description: Removes what git keeps so that lost commits can be found again.
    detect:
      runs:
        - { command: git reflog expire, options: --expire|--expire-unreachable }
        - git reflog delete|drop
        - { command: git gc, input: '--prune=(now|all)' }
        - git prune
    action: block
    severity: high
  - id: delete-ignored-files
    description: Deletes ignored files, of which there is no copy.
    detect:
      runs: { command: git clean, options: -x|-X }
    action: warn-and-allow
  - id: drop-database
    description: Drops a database.
    detect:
      runs:
        - { command: dropdb, operand: . }
        - mysqladmin drop
        - command: psql|mysql|mariadb|sqlcmd|clickhouse*|cockroach
          input: '(?i)\bdrop\s+(database|schema)\b'
        - { command: redis-cli|valkey-cli, input: '(?i)(^|\s)flush(all|db)\b' }
        - { command: mongo|mongosh, input: 'dropDatabase\(' }
        - { command: rails|rake, operand: '^db:(drop|purge)' }
        - heroku pg:reset
        - aws rds delete-db-instance|delete-db-cluster
        - aws dynamodb delete-table
        - gcloud sql instances|databases delete
    action: block
    severity: high
  - id: destroy-infrastructure
    description: Destroys running infrastructure.
    detect:
      runs:
        - terraform|tofu|terragrunt|pulumi|cdk|cdktf destroy
        - { command: terraform|tofu|terragrunt apply, options: -destroy|--destroy }
        - terragrunt run-all destroy
        - pulumi down
        - { command: kubectl|oc delete, operand: '(^|,)(ns|namespaces?)($|[/,])' }
        - { command: kubectl|oc delete, options: [--all, -A|--all-namespaces] }
        - { command: aws s3 rb, options: --force }
        - { command: aws s3 rm, options: --recursive, operand: '^s3://[^/]+/?$' }
        - aws cloudformation delete-stack
        - aws eks delete-cluster
        - eksctl delete cluster
        - gcloud projects delete
        - gcloud container clusters delete
        - az group delete
        - fly|flyctl apps destroy
        - heroku apps:destroy
        - gh|glab repo delete
    action: block
    severity: high
  - id: shut-down
    description: Stops the machine.
    detect:
      runs:
        - shutdown|reboot|poweroff|halt
        - systemctl shutdown|reboot|poweroff|halt
        - init|telinit 0|6
    action: block
