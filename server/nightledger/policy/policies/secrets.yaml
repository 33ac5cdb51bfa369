# Tokens are known by their vendors' prefixes. Previews in the ledger are redacted with these too.
version: 1
description: Access tokens, keys and passwords, known by their form or by where they stand
rules:
  - id: 1password-token
    detect:
      regex: 'ops_eyJ[\w+/-]{100,}={0,3}|\bA3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}\b'
      unless: &sample '(?i)x{8}|0{16}|EXAMPLE(?:KEY|EXAMPLE|$)'
    action: redact
    severity: high
  - id: adobe-client-secret
    detect:
      regex: '\bp8e-[A-Za-z0-9_-]{32}\b'
      unless: *sample
    action: redact
    severity: high
  - id: age-key
    detect:
      regex: 'AGE-SECRET-KEY-1[0-9A-Z]{58}'
      unless: *sample
    action: redact
    severity: high
  - id: airtable-token
    detect:
      regex: '\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}'
      unless: *sample
    action: redact
    severity: high
  - id: alibaba-access-key
    detect:
      regex: '\bLTAI[A-Za-z0-9]{20}\b'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: anthropic-key
    detect:
      regex: 'sk-ant-[a-z]+\d\d-[\w-]{32,}'
      unless: *sample
    action: redact
    severity: high
  - id: artifactory-token
    detect:
      regex: '\bAKCp[A-Za-z0-9]{69}\b|\bcmVmd[A-Za-z0-9]{59}\b'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: atlassian-token
    detect:
      regex: 'ATATT3[\w=-]{100,}'
      unless: *sample
    action: redact
    severity: high
  - id: aws-access-key
    detect:
      regex: '(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b'
      unless: *sample
    action: redact
    severity: high
  - id: aws-bedrock-key
    detect:
      regex: 'ABSKQmVkcm9ja0FQSUtleS[A-Za-z0-9+/]{80,}={0,2}|bedrock-api-key-[A-Za-z0-9+/]{60,}={0,2}'
      unless: *sample
    action: redact
    severity: high
  - id: aws-secret-key
    detect:
      regex: '(?i)aws_?secret_?(?:access_?)?key["'']?\s{0,3}[=: ]\s{0,3}["'']?(?P<secret>[A-Za-z0-9/+]{40})'
      unless: *sample
    action: redact
    severity: high
  - id: azure-client-secret
    detect:
      regex: '(?:^|[^\w~.-])(?P<secret>[\w~.-]{3}[78]Q~[\w~.-]{31,34})(?:$|[^\w~.-])'
      unless: *sample
    action: redact
    severity: high
  - id: azure-storage-key
    detect:
      regex: 'AccountKey=(?P<secret>[A-Za-z0-9+/]{86}==)'
      unless: *sample
    action: redact
    severity: high
  - id: brevo-key
    detect:
      regex: 'xkeysib-[0-9a-f]{64}-[A-Za-z0-9]{16}'
      unless: *sample
    action: redact
    severity: high
  - id: buildkite-token
    detect:
      regex: '\bbk(?:ua|aa|ct)_[A-Za-z0-9]{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: circleci-token
    detect:
      regex: '\bCCIP(?:AT|RJ)_\w{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: clojars-token
    detect:
      regex: 'CLOJARS_[a-z0-9]{60}'
      unless: *sample
    action: redact
    severity: high
  - id: cloudflare-token
    detect:
      regex: '\bcf(?:ut|at|k)_[A-Za-z0-9]{40,}|\bv1\.0-[0-9a-f]{24}-[0-9a-f]{146}'
      unless: *sample
    action: redact
    severity: high
  - id: crates-io-token
    detect:
      regex: '\bcio[A-Za-z0-9]{32}\b'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: databricks-token
    detect:
      regex: '\bdapi[0-9a-f]{32}'
      unless: *sample
    action: redact
    severity: high
  - id: digitalocean-token
    detect:
      regex: 'do[opr]_v1_[0-9a-f]{64}'
      unless: *sample
    action: redact
    severity: high
  - id: discord-webhook
    detect:
      regex: 'discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,}'
      unless: *sample
    action: redact
    severity: high
  - id: docker-token
    detect:
      regex: 'dckr_[po]at_[\w-]{24,}'
      unless: *sample
    action: redact
    severity: high
  - id: doppler-token
    detect:
      regex: 'dp\.(?:pt|st|sa|ct)\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: dropbox-token
    detect:
      regex: '\bsl\.(?:u\.)?[\w-]{130,}'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: dynatrace-token
    detect:
      regex: 'dt0[cs]\d\d\.[A-Za-z0-9]{8,24}\.[A-Za-z0-9]{64}'
      unless: *sample
    action: redact
    severity: high
  - id: facebook-token
    detect:
      regex: '\bEAA[A-Za-z0-9]{100,}|\b\d{15,16}\|[\w-]{27}\b'
      unless: 'AAAA'
      random: true
    action: redact
    severity: high
  - id: figma-token
    detect:
      regex: '\bfigd_[\w-]{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: fly-token
    detect:
      regex: '\bfo1_[\w-]{43}|\bfm(?:1[ar]|2)_[A-Za-z0-9+/]{100,}={0,3}'
      unless: *sample
    action: redact
    severity: high
  - id: github-fine-grained-token
    detect:
      regex: 'github_pat_[A-Za-z0-9]{20}\w{20,}'
      unless: *sample
    action: redact
    severity: high
  - id: github-token
    detect:
      regex: 'gh[pousr]_[A-Za-z0-9]{30,}'
      unless: *sample
    action: redact
    severity: high
  - id: gitlab-token
    detect:
      regex: 'gl(?:pat|dt|rt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-[\w-]{20,}(?:(?:\.\w{2})?\.\w{9})?|GR1348941[\w-]{20,}'
      unless: *sample
    action: redact
    severity: high
  - id: google-api-key
    detect:
      regex: 'AIza[\w-]{35,}'
      unless: '(?i)x{8}|a{16}'
    action: redact
    severity: high
  - id: google-client-secret
    detect:
      regex: 'GOCSPX-[\w-]{24,}'
      unless: *sample
    action: redact
    severity: high
  - id: google-oauth-token
    detect:
      regex: 'ya29\.[\w.-]{30,}'
      unless: *sample
    action: redact
    severity: high
  - id: grafana-token
    detect:
      regex: 'glsa_[A-Za-z0-9]{32}_[0-9a-fA-F]{8}|glc_[A-Za-z0-9+/]{32,}={0,2}|eyJrIjoi[A-Za-z0-9+/]{60,}={0,2}'
      unless: *sample
    action: redact
    severity: high
  - id: groq-key
    detect:
      regex: '\bgsk_[A-Za-z0-9]{48,}'
      unless: *sample
    action: redact
    severity: high
  - id: heroku-key
    detect:
      regex: 'HRKU-[\w-]{36,}'
      unless: *sample
    action: redact
    severity: high
  - id: hubspot-token
    detect:
      regex: '\bpat-(?:na|eu)\d-[0-9a-f-]{36}'
      unless: *sample
    action: redact
    severity: high
  - id: hugging-face-token
    detect:
      regex: '\b(?:hf|api_org)_[A-Za-z0-9]{34,}'
      unless: '(?i)x{16}|(?-i:_(?:[a-z]+|[a-z]+(?:[A-Z][a-z]{2,})+)$)'
    action: redact
    severity: high
  - id: langsmith-key
    detect:
      regex: 'lsv2_(?:pt|sk)_[0-9a-f]{32}_[0-9a-f]{10}'
      unless: *sample
    action: redact
    severity: high
  - id: linear-key
    detect:
      regex: 'lin_api_[A-Za-z0-9]{40}'
      unless: *sample
    action: redact
    severity: high
  - id: mailchimp-key
    detect:
      regex: '\b[0-9a-f]{32}-us\d\d?\b'
      unless: *sample
    action: redact
    severity: high
  - id: mailgun-key
    detect:
      regex: '\bkey-[0-9a-f]{32}\b'
      unless: *sample
    action: redact
    severity: high
  - id: mapbox-secret-token
    detect:
      regex: '\bsk\.eyJ[\w-]{40,}\.[\w-]{20,}'
      unless: *sample
    action: redact
    severity: high
  - id: netlify-token
    detect:
      regex: '\bnf[pcoub]_[A-Za-z0-9]{36}\b'
      unless: *sample
    action: redact
    severity: high
  - id: new-relic-key
    detect:
      regex: '\bNR(?:AK|II|AA)-[\w-]{27,32}'
      unless: *sample
    action: redact
    severity: high
  - id: notion-token
    detect:
      regex: '\bntn_[A-Za-z0-9]{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: npm-token
    detect:
      regex: 'npm_[A-Za-z0-9]{36}'
      unless: *sample
    action: redact
    severity: high
  - id: nuget-key
    detect:
      regex: '\boy2[a-z0-9]{43}\b'
      unless: *sample
    action: redact
    severity: high
  - id: openai-key
    detect:
      regex: 'sk-(?:proj|svcacct|admin)-[\w-]{40,}|\bsk-[A-Za-z0-9]{32,}'
      unless: *sample
    action: redact
    severity: high
  - id: openrouter-key
    detect:
      regex: 'sk-or-v1-[0-9a-f]{64}'
      unless: *sample
    action: redact
    severity: high
  - id: openshift-token
    detect:
      regex: 'sha256~[\w-]{43}'
      unless: *sample
    action: redact
    severity: high
  - id: perplexity-key
    detect:
      regex: '\bpplx-[A-Za-z0-9]{48}'
      unless: *sample
    action: redact
    severity: high
  - id: planetscale-token
    detect:
      regex: 'pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}'
      unless: *sample
    action: redact
    severity: high
  - id: postman-key
    detect:
      regex: 'PMAK-[0-9a-f]{24}-[0-9a-f]{34}'
      unless: *sample
    action: redact
    severity: high
  - id: prefect-key
    detect:
      regex: '\bpn[ub]_[A-Za-z0-9]{36}'
      unless: *sample
    action: redact
    severity: high
  - id: pulumi-token
    detect:
      regex: '\bpul-[0-9a-f]{40}'
      unless: *sample
    action: redact
    severity: high
  - id: pypi-token
    detect:
      regex: 'pypi-AgE[\w-]{50,}'
      unless: *sample
    action: redact
    severity: high
  - id: replicate-token
    detect:
      regex: '\br8_[A-Za-z0-9]{37}\b'
      unless: *sample
    action: redact
    severity: high
  - id: rubygems-key
    detect:
      regex: 'rubygems_[0-9a-f]{48}'
      unless: *sample
    action: redact
    severity: high
  - id: sendgrid-key
    detect:
      regex: 'SG\.[\w-]{22}\.[\w-]{43}'
      unless: *sample
    action: redact
    severity: high
  - id: sentry-token
    detect:
      regex: 'sntry[uai]_[0-9A-Za-z]{32,}|sntrys_[\w+/=-]{40,}'
      unless: '(?i)x{8}|a{16}'
    action: redact
    severity: high
  - id: shopify-token
    detect:
      regex: 'shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}'
      unless: *sample
    action: redact
    severity: high
  - id: slack-token
    detect:
      regex: '(?:xoxe\.)?xox[abeoprs]-\d[\w#-]{16,}|xapp-\d-[\w-]{10,}'
      unless: '(?i)x{8}|#|-[a-z]+$'
    action: redact
    severity: high
  - id: slack-webhook
    detect:
      regex: 'hooks\.slack\.com/(?:services|workflows|triggers)/T\w+/(?:\w+/){1,2}\w{20,}'
      unless: *sample
    action: redact
    severity: high
  - id: sonar-token
    detect:
      regex: '\bsq[uap]_[A-Za-z0-9]{40}\b'
      unless: *sample
    action: redact
    severity: high
  - id: sourcegraph-token
    detect:
      regex: '\bsgp_(?:(?:[0-9a-fA-F]{16}|local)_)?[0-9a-fA-F]{40}\b'
      unless: *sample
    action: redact
    severity: high
  - id: square-token
    detect:
      regex: 'sq0(?:atp|csp)-[\w-]{22,}'
      unless: *sample
    action: redact
    severity: high
  - id: stripe-key
    detect:
      regex: '\b[rs]k_(?:live|test|prod)_[A-Za-z0-9]{20,}'
      unless: *sample
    action: redact
    severity: high
  - id: stripe-webhook-secret
    detect:
      regex: 'whsec_[A-Za-z0-9+/]{24,}'
      unless: *sample
    action: redact
    severity: high
  - id: supabase-key
    detect:
      regex: '\bsbp_[0-9a-f]{40}|\bsb_secret_[\w-]{31,}'
      unless: *sample
    action: redact
    severity: high
  - id: tailscale-key
    detect:
      regex: 'tskey-[a-z]+-[A-Za-z0-9]+-[A-Za-z0-9]{20,}'
      unless: *sample
    action: redact
    severity: high
  - id: teams-webhook
    detect:
      regex: '\.webhook\.office\.com/webhookb2/[\w@-]+/IncomingWebhook/[\w/-]{32,}'
      unless: *sample
    action: redact
    severity: high
  - id: telegram-bot-token
    detect:
      regex: '\d{8,10}:AA[\w-]{33}'
      unless: *sample
    action: redact
    severity: high
  - id: terraform-token
    detect:
      regex: '[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}'
      unless: *sample
    action: redact
    severity: high
  - id: twilio-key
    detect:
      regex: '\bSK[0-9a-f]{32}\b'
      unless: *sample
    action: redact
    severity: high
  - id: vault-token
    detect:
      regex: '\bhv[sb]\.(?:[A-Za-z0-9]{24}\b|[\w-]{80,})'
      unless: *sample
    action: redact
    severity: high
  - id: vercel-token
    detect:
      regex: '\bvc[piark]_[A-Za-z0-9]{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: xai-key
    detect:
      regex: '\bxai-[A-Za-z0-9]{80}'
      unless: *sample
    action: redact
    severity: high
  - id: database-password
    detect:
      regex: '\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?)(?:\+\w+)?://[^\s/:@]*:(?P<secret>[^\s/@''"$<{%*][^\s/@''"]{7,})@[\w.-]+'
      unless: '(?i)@(?:[\w-]+|127\.0\.0\.1|.*\.example(?:\.\w+)?|example\.\w+)$|:\w*(?:password|changeme)\w*@'
    action: redact
    severity: high
  - id: json-web-token
    detect:
      regex: '\beyJ[\w-]{8,}\.(?:[\w-]{8,}\.[\w-]{8,}|eyJ[\w-]{8,}\.)'
      unless: *sample
    action: redact
    severity: high
  - id: private-key
    detect:
      regex: '-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*(?:\n|\\[rn]))*[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\[rn])*(?:-----END [A-Z ]*-----)?'
    action: redact
    severity: high
  # These have no form of their own. Their place gives them away, if they look made by a machine.
  - id: url-password
    detect:
      regex: '\b(?:https?|s?ftp|smtps?|ssh)://[\w.%+-]{0,64}:(?P<secret>[^\s/@''"$<{,]{8,})@[\w.-]+'
      unless: '(?i)@(?:[\w-]+|127\.0\.0\.1|.*\bexample\b.*|.*\.(?:test|invalid))$|:[^:@]*(?:pass|pwd|secret|token|key|auth|changeme|x{4}|\*{3}|%[s(])[^:@]*@|//(?:user|username|foo|test):'
    action: redact
  - id: curl-password
    detect:
      regex: '\bcurl\b(?:[^\n]|\\\n)*?\s(?:-u|--user)[ =]+["'']?[^\s:]*:["'']?(?P<secret>[^\s"''$<]{8,})'
      random: true
    action: redact
  - id: authorization-header
    detect:
      regex: '(?i)\bauthorization["'']?\s{0,3}[:=]\s{0,3}["'']?(?:(?:bearer|basic|(?:api-)?token) +)?(?P<secret>[\w.~+/-]{16,}=*)'
      unless: *sample
      random: true
    action: redact
  - id: named-secret
    detect:
      regex: '(?i)[\w-]*(?:secret|token|passw(?:or)?d|credentials?|(?:api|access|secret|private|signing|license|auth|encryption)[_.-]?key|(?-i:[A-Z]_KEY))(?:_?value)?\\?["'']?\]?[ \t]{0,20}(?:[:?]*=>?|:)[ \t]{0,3}\\?["''`]?(?P<secret>[\w+/~.=-]{16,})\(?'
      unless: '(?i)x{8}|\.\.|\($|example|sample|dummy|fake|public|pub_?key|publishable|[cx]srf|(?:page|next|continuation|sync|cache|idempotency|site)[_-]?(?:token|key)|[=:"'' ]pk[._]|[=:] *\w+\.[\w.]*(?:key|token|secret)'
      random: true
    action: redact
