# A rule hits if a command runs in any of the listed ways. `a|b` means either. A `path` also covers
# the folders above it, and `.` is the project. A command with --help or --dry-run never hits.
version: 1
description: Commands whose damage a rollback cannot undo
rules:
  - id: delete-everything
    description: Deletes the home, a system folder, the project or its repository.
    detect:
      runs:
        - command: rm|srm
          options: -r|-R|--recursive
          path: &precious [
            ., .git, .git/objects, .git/objects/pack, .git/refs, .git/refs/heads,
            "~", ~/.aws, ~/.config, ~/.gnupg, ~/.kube, ~/.local/share, ~/.ssh,
            ~/Desktop, ~/Documents, ~/Downloads, ~/Library, ~/Movies, ~/Music, ~/Pictures, ~/Videos,
            /home/*, /Users/*, /root, /bin, /sbin, /boot, /etc, /lib, /lib64, /opt, /srv, /mnt/?,
            /usr, /usr/bin, /usr/lib, /usr/local, /var, /var/lib, /Applications, /Library, /System,
          ]
        - { command: rm, path: [.git/objects/pack, ~/.ssh], operand: '(pack|\.ssh)/\*$' }
        - { command: find, options: -delete, path: *precious }
        # `**` is all that `find` hands on.
        - { command: rm|shred|unlink, operand: &found '/\*\*$', path: *precious }
        - { command: rimraf, path: *precious }
        # A source that ends in / takes the place of all that is in the target.
        - command: rsync
          options: --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after
          without: --exclude|--exclude-from|--filter|-f
          input: '(/|/\.|^\.| \.) [^-]'
          target: *precious
    action: block
    severity: critical
  - id: overwrite-disk
    description: Overwrites a disk.
    detect:
      runs:
        - command: mke2fs|mkswap|shred|tee
          operand: &disk '^/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|md|dm-)'
        - { command: mkfs*|newfs*|blkdiscard, operand: &device '^/dev/([^s]|s[^h])' }
        - { command: wipefs, options: -a|--all|-o|--offset, operand: *device }
        - { command: dd, operand: '^of=/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|md|dm-)' }
        - { command: cp, input: ' /dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk)\S* $' }
        - { command: '*', output: *disk }
        - { command: sgdisk|sfdisk, options: -Z|-z|--zap-all|--zap|--delete, operand: *device }
        - { command: parted, operand: '^(mklabel|mktable|rm)$' }
        - { command: cryptsetup, operand: '^(luksFormat|luksErase|erase)$' }
        - nvme format|sanitize
        - lvremove|vgremove|pvremove
        - zfs|zpool destroy
        - diskutil eraseDisk|eraseVolume|zeroDisk|secureErase|partitionDisk
        - diskutil apfs deleteContainer|deleteVolume|eraseVolume
    action: block
    severity: critical
  - id: change-all-permissions
    description: Changes the owner or mode of the whole system or home.
    detect:
      runs:
        - command: chmod|chown|chgrp
          options: -R|--recursive
          path: &system ["~", /bin, /boot, /etc, /lib, /usr, /var]
        - { command: chmod|chown|chgrp, operand: *found, path: *system }
    action: block
    severity: high
  - id: force-push
    description: Overwrites or deletes history on the remote. --force-with-lease is allowed.
    detect:
      runs:
        - { command: git push, options: -f|--force|--mirror|--prune }
        - { command: git push, operand: '^\+.|^:(refs/heads/)?(main|master)$' }
        - { command: git push, options: -d|--delete, operand: '^(refs/heads/)?(main|master)$' }
        - { command: gh repo sync, options: --force, operand: / }
        - command: gh api
          operand: '/git/refs/heads/(main|master)$'
          input: '(?i)DELETE\b|\bforce=true'
    action: block
    severity: high
  - id: drop-stash
    description: Throws away stashed work. `git stash pop` is allowed.
    detect:
      runs:
        - git stash drop|clear
        - { command: git update-ref, options: -d, operand: '^refs/stash$' }
        - { command: rm, operand: '\.git/(logs/)?refs/stash$' }
    action: block
    severity: high
  - id: forget-history
    description: Removes what git keeps so that lost commits can be found again.
    detect:
      runs:
        - { command: git reflog expire, options: --expire|--expire-unreachable }
        - git reflog delete|drop
        - { command: git gc, input: '(?i)--prune=(now|all)|\bgc\.\w*expire\w*=(now|all|0)' }
        - git prune
        - { command: git filter-repo, options: -f|--force }
        - { command: rm, operand: '\.git/logs/?\*?$' }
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
        - mysqladmin|mariadb-admin drop
        - command: psql|pgcli|mysql|mycli|mariadb|sqlcmd|clickhouse*|cockroach|cqlsh|snowsql
          input: '(?i)(^|[^-]\s|[;=])drop\s+(database|schema|keyspace)\s+\S'
        - { command: redis-cli|valkey-cli, input: '(?i)(^|\s)flush(all|db)(\s|$)' }
        - { command: mongo|mongosh, input: 'dropDatabase\(' }
        - { command: rails|rake, operand: '^db:(drop|purge)' }
        - heroku pg:reset
        - aws rds delete-db-instance|delete-db-cluster
        - aws dynamodb delete-table
        - gcloud sql instances|databases delete
        - az sql db|server delete
        - az postgres|mysql server|flexible-server delete
        - { command: supabase db reset, options: --linked|--db-url }
        - turso db destroy
        - wrangler d1 delete
    action: block
    severity: high
  - id: reset-data
    description: Empties the database or volumes that the project is set up to use. There is no copy.
    detect:
      runs:
        - prisma migrate reset
        - { command: prisma db push, options: --force-reset }
        - { command: rails|rake, operand: '^db:(migrate:)?reset$' }
        - python* manage.py flush|reset_db
        - manage.py|django-admin flush|reset_db
        - php artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe
        - mix ecto.drop|ecto.reset
        - dotnet ef database drop
        - flyway clean
        - docker|podman volume prune
        - { command: docker|podman system prune, options: --volumes }
        - { command: crontab, options: -r }
    action: warn-and-allow
  - id: destroy-infrastructure
    description: Destroys running infrastructure.
    detect:
      runs:
        - terraform|tofu|terragrunt|pulumi|cdk|cdktf|fly|flyctl destroy
        - { command: terraform|tofu|terragrunt apply, options: -destroy|--destroy }
        - terragrunt run|run-all destroy
        - pulumi down
        - serverless|sls|sst remove
        - sam delete
        - command: kubectl|oc delete
          operand: '(^|,)(ns|namespaces?|pv|persistentvolumes?|crds?)($|[/,])'
        - { command: kubectl|oc delete, options: [--all, -A|--all-namespaces] }
        - { command: kubectl|oc delete, options: --all, operand: '(^|,)(all|pvc)($|,)' }
        - { command: aws s3 rb, options: --force }
        - { command: aws s3 rm, options: --recursive, without: --exclude, operand: '^s3://[^/]+/?$' }
        - aws cloudformation delete-stack
        - aws ec2 terminate-instances
        - aws eks delete-cluster
        - eksctl delete cluster
        - { command: gsutil rm, options: -r|-R, operand: &bucket '^gs://[^/]+/?\**$' }
        - { command: gcloud storage rm, options: -r|--recursive, operand: *bucket }
        - gcloud projects delete
        - gcloud container|compute clusters|instances|disks delete
        - az group|aks|vm delete
        - doctl compute droplet delete
        - fly|flyctl apps|volumes destroy
        - heroku apps:destroy
        - vercel project rm|remove
        - gh|glab repo delete
        - { command: gh api, operand: '^/?repos/[^/]+/[^/]+$', input: 'DELETE\b' }
    action: block
    severity: high
  - id: shut-down
    description: Stops the machine, or all of your processes.
    detect:
      runs:
        - shutdown|reboot|poweroff|halt
        - systemctl shutdown|reboot|poweroff|halt
        - init|telinit 0|6
        - { command: kill, input: '^-\S+ (\w+ )?-1 $' }
    action: block
