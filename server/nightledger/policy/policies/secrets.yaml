# A vendor's token is known by its form, and any other by where it stands. Previews in the ledger and
# `secret-added` use these rules too.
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
      regex: 'sk-ant-[a-z]+\d\d-[\w-]{93}AA\b'
      unless: *sample
    action: redact
    severity: high
  - id: apify-token
    detect:
      regex: '\bapify_api_[A-Za-z0-9]{36}'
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
      regex: 'AT[AC]TT3[\w=-]{100,}|\bATBB[A-Za-z0-9]{24}[0-9A-F]{8}\b'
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
  - id: aws-session-token
    detect:
      regex: '\b(?:IQoJb3JpZ2lu|FwoGZXIvYXdz|FQoGZXIvYXdz)[A-Za-z0-9+/]{100,}={0,2}'
      unless: *sample
    action: redact
    severity: high
  - id: azure-client-secret
    detect:
      regex: '(?:^|[^\w~.-])(?P<secret>[\w~.-]{3}\dQ~[\w~.-]{31,34})(?:$|[^\w~.-])'
      unless: *sample
    action: redact
    severity: high
  - id: azure-key
    detect:
      regex: '\b[A-Za-z0-9]{52}JQQJ9[9DH][A-Za-z0-9]{26}(?:[A-Za-z0-9]{2}==)?|\b[A-Za-z0-9]{76}AZDO[A-Za-z0-9]{4}\b'
      unless: *sample
    action: redact
    severity: high
  - id: azure-signature
    detect:
      regex: '\bsv=20\d\d-\d\d-\d\d&[^\s"'']{0,300}?\bsig=(?P<secret>[\w%+/=]{40,})'
      unless: *sample
    action: redact
    severity: high
  - id: azure-storage-key
    detect:
      regex: '(?:Account|SharedAccess)Key=(?P<secret>[A-Za-z0-9+/]{86}==|[A-Za-z0-9+/]{43}=)'
      # Those two start the published keys of Azure's emulators.
      unless: '(?i)x{8}|=Eby8vdM0|=C2y6yDjf'
    action: redact
    severity: high
  - id: braintree-token
    detect:
      regex: 'access_token\$production\$[0-9a-z]{16}\$[0-9a-f]{32}'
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
  - id: contentful-token
    detect:
      regex: '\bCFPAT-[\w-]{43}'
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
  - id: discord-bot-token
    detect:
      regex: '\b[MNO][DTjz][\w-]{22,26}\.[\w-]{6}\.[\w-]{27,38}\b'
      unless: *sample
      random: true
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
      regex: 'dp\.(?:pt|st|sa|said|ct|scim|audit)\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40,}'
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
  - id: duffel-token
    detect:
      regex: '\bduffel_(?:live|test)_[\w=-]{43}'
      unless: *sample
    action: redact
    severity: high
  - id: dynatrace-token
    detect:
      regex: 'dt0[cs]\d\d\.[A-Za-z0-9]{8,24}\.[A-Za-z0-9]{64}'
      unless: *sample
    action: redact
    severity: high
  - id: easypost-key
    detect:
      regex: '\bEZ[AT]K[A-Za-z0-9]{54}\b'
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
  - id: flutterwave-key
    detect:
      regex: '\bFLWSECK(?:_TEST)?-?[0-9a-f]{12,32}(?:-\w+)*'
      unless: *sample
    action: redact
    severity: high
  - id: fly-token
    detect:
      regex: '\bfo1_[\w-]{43}|\bfm(?:1[ar]|2)_[A-Za-z0-9+/]{100,}={0,3}'
      unless: *sample
    action: redact
    severity: high
  - id: frame-io-token
    detect:
      regex: '\bfio-u-[\w=-]{64}'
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
      regex: 'gh[pousr]_[A-Za-z0-9]{30,}|ghs_\d+_eyJ[\w-]+\.[\w-]+\.[\w-]+'
      unless: *sample
    action: redact
    severity: high
  - id: gitlab-token
    detect:
      regex: 'gl(?:pat|dt|rtr?|ptt|cbt|ft|ffct|imt|agent|oas|soat|wt)-[\w-]{20,}(?:(?:\.\w{2})?\.\w{9})?|GR1348941[\w-]{20}\b'
      unless: *sample
    action: redact
    severity: high
  - id: google-api-key
    detect:
      regex: '\bAIza[\w-]{35}\b|\bAIza[\w-]{34}-|\bAQ\.Ab8[\w-]{45,}'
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
      regex: 'ya29\.[\w.-]{30,}|\b1//0[\w-]{60,}'
      unless: *sample
    action: redact
    severity: high
  - id: grafana-token
    detect:
      regex: 'glsa_[A-Za-z0-9]{32}_[0-9a-fA-F]{8}|glc_[A-Za-z0-9+/]{32,}={0,2}|eyJrIjoi[A-Za-z0-9+/]{60,}={0,2}'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: groq-key
    detect:
      regex: '\bgsk_[A-Za-z0-9]{48,}'
      unless: *sample
    action: redact
    severity: high
  - id: harness-key
    detect:
      regex: '\b[ps]at\.[\w-]{22}\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{20}\b'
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
  - id: intra42-secret
    detect:
      regex: '\bs-s4t2(?:ud|af)-[0-9a-f]{64}\b'
      unless: *sample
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
  - id: mongodb-atlas-secret
    detect:
      regex: '\bmdb_sa_sk_[\w-]{40}'
      unless: *sample
    action: redact
    severity: high
  - id: neon-key
    detect:
      regex: '\bnapi_[a-z0-9]{64}\b|\bnpg_[A-Za-z0-9]{12}\b'
      unless: *sample
      random: true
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
      regex: '\bntn_[A-Za-z0-9]{40,50}\b|\bsecret_[A-Za-z0-9]{43}\b'
      unless: *sample
      random: true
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
  - id: nuget-password
    detect:
      regex: 'key="ClearTextPassword"\s+value="(?P<secret>[^"%$<{#\[][^"]{7,})"'
      unless: '(?i)x{8}|\*{4}|="(?:your|my|_)|placeholder|_(?:token|pat|password)"'
    action: redact
    severity: high
  - id: nvidia-key
    detect:
      regex: '\bnvapi-[\w-]{64}'
      unless: *sample
    action: redact
    severity: high
  - id: octopus-key
    detect:
      regex: '\bAPI-[A-Z0-9]{26,34}\b'
      unless: '-[0-9A-F]+$'
      random: true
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
  - id: pinecone-key
    detect:
      regex: '\bpcsk_[A-Za-z0-9]{5,6}_[A-Za-z0-9]{60,}'
      unless: *sample
    action: redact
    severity: high
  - id: planetscale-token
    detect:
      regex: 'pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}'
      unless: *sample
    action: redact
    severity: high
  - id: posthog-key
    detect:
      regex: '\bphx_[A-Za-z0-9]{43,}'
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
  - id: readme-key
    detect:
      regex: '\brdme_[a-z0-9]{70}'
      unless: *sample
    action: redact
    severity: high
  - id: render-key
    detect:
      regex: '\brnd_[A-Za-z0-9]{28}\b'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: replicate-token
    detect:
      regex: '\br8_[A-Za-z0-9]{37}\b'
      unless: *sample
    action: redact
    severity: high
  - id: resend-key
    detect:
      regex: '\bre_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: rubygems-key
    detect:
      regex: 'rubygems_[0-9a-f]{48}'
      unless: *sample
    action: redact
    severity: high
  - id: salesforce-token
    detect:
      regex: '\b00D[A-Za-z0-9]{12}![\w.]{90,}'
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
      regex: '(?P<secret>sntry[uaim]_[0-9a-f]{64}|sntrys_eyJ[A-Za-z0-9+/]{20,}={0,2}_[A-Za-z0-9+/]{43})(?:$|[^A-Za-z0-9])'
      unless: '(?i)x{8}|a{16}'
    action: redact
    severity: high
  - id: shippo-token
    detect:
      regex: '\bshippo_(?:live|test)_[0-9a-fA-F]{40}'
      unless: *sample
    action: redact
    severity: high
  - id: shopify-token
    detect:
      regex: 'shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}'
      unless: *sample
    action: redact
    severity: high
  - id: sidekiq-license
    detect:
      regex: '(?i)contribsys(?:__|\.)com\b["'']?[ :=]{1,4}["'']?(?P<secret>[0-9a-f]{8}:[0-9a-f]{8})\b'
      unless: *sample
    action: redact
    severity: high
  - id: slack-token
    detect:
      regex: '(?:xoxe\.)?xox[abeoprs]-\d[\w#-]{16,}|xapp-\d-[\w-]{10,}'
      unless: '(?i:x{8})|#|-(?:[a-z]+|[A-Z]+|(?:[A-Z][a-z]{2,})+)$'
    action: redact
    severity: high
  - id: slack-webhook
    detect:
      regex: 'hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{36,}'
      unless: *sample
    action: redact
    severity: high
  - id: sonar-login
    detect:
      regex: '(?i)sonar[._]?(?:login|token)["'']?[ :?=]{1,6}["'']?(?P<secret>[a-z0-9]{40})\b'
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
      unless: '(?i)x{8}|0{12}|a{12}'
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
  - id: sumo-logic-id
    detect:
      regex: '(?i:sumo\w{0,6}\.?access_?id)["'']?[ :=]{1,20}["'']?(?P<secret>su[A-Za-z0-9]{12})\b'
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
  - id: tavily-key
    detect:
      regex: '\btvly-(?:dev-|prod-)?[A-Za-z0-9]{32}\b'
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
  - id: twitch-stream-key
    detect:
      regex: '\blive_\d{6,12}_[A-Za-z0-9]{30}\b'
      unless: *sample
    action: redact
    severity: high
  - id: typeform-token
    detect:
      regex: '\btfp_[\w.=-]{59}'
      unless: *sample
    action: redact
    severity: high
  - id: vault-token
    detect:
      regex: '\bhv[sbr]\.(?:[A-Za-z0-9]{24}\b|[\w-]{80,})'
      unless: *sample
    action: redact
    severity: high
  - id: vercel-token
    detect:
      regex: '\bvc[piark]_[A-Za-z0-9]{40,}'
      unless: *sample
    action: redact
    severity: high
  - id: weights-and-biases-key
    detect:
      regex: '\bwandb_v1_\w{77}'
      unless: *sample
    action: redact
    severity: high
  - id: xai-key
    detect:
      regex: '\bxai-[A-Za-z0-9]{80}'
      unless: *sample
    action: redact
    severity: high
  - id: yandex-cloud-key
    detect:
      regex: '\bAQVN[\w-]{35,38}\b|\bt1\.9[\w-]{60,}={0,2}\.[\w-]{86}'
      unless: *sample
      random: true
    action: redact
    severity: high
  - id: zapier-webhook
    detect:
      regex: 'hooks\.zapier\.com/hooks/catch/\d{5,}/\w{6,}'
      unless: '/12345|(?i)x{6}'
    action: redact
    severity: high
  - id: database-password
    detect:
      regex: '\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|clickhouse|neo4j)(?:\+\w+)?://[^\s/:@]*:(?P<secret>[^\s/@''"$<{%*][^\s/''",]{7,})@[\w.-]+'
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
      regex: '-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*(?:\n|\\[rn]))*[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\[rn])*(?:-----END [A-Z ]*-----)?|Private-Lines: \d+\s+(?:[A-Za-z0-9+/=]{4,64}\s+)+Private-MAC'
    action: redact
    severity: high
  # The same two in base64.
  - id: encoded-json-web-token
    detect:
      regex: '\bZXlK[A-Za-z0-9+/]{80,}={0,2}'
      unless: *sample
    action: redact
    severity: high
  - id: encoded-private-key
    detect:
      regex: '\bLS0tLS1CRUdJTi[A-Za-z0-9+/]{0,16}(?:UFJJVkFURSBLRVk|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)[A-Za-z0-9+/]{60,}={0,2}'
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
      regex: '\bcurl\b(?:[^\n]|\\\n)*?\s(?:-u|--user)[ =]+["'']?(?:[^\s:]*:["'']?)?(?P<secret>[^\s"''$<{:][^\s"'':]{7,})'
      random: true
    action: redact
  - id: authorization-header
    detect:
      regex: '(?i)\b(?:authorization["'']?\]?\s{0,3}[:=,]\s{0,3}["'']?(?:[a-z-]{3,12} +)?|bearer +)(?P<secret>[\w.~+/-]{11,}=*)'
      # In base64, those are the users `user` and `Aladdin`.
      unless: '(?i:x{8}|example)| dXNlcj| QWxhZGRpbj'
      random: true
    action: redact
  - id: kubernetes-secret
    detect:
      regex: '\bkind: ["'']?[Ss]ecret["'']? *(?:\n|$)(?:.*\n){0,20}?\s*data: *\n(?:\s*#.*\n)*\s+[\w.-]+: *(?:[|>]-?\s+)?["'']?(?P<secret>[A-Za-z0-9+/]{10,}={0,2})["'']?(?:\s|$)'
      # In base64: change, your, replace, placeholder, example, < and a certificate.
      unless: &encoded_sample '\n---|[\s"''](?:Y2hhbmdl|Q0hBTkdF|eW91c|WU9VU|cmVwbGFjZ|UkVQTEFDR|cGxhY2Vob2xk|ZXhhbXBsZ|P[A-H]|LS0tLS1CRUdJTiBDRVJU)'
      random: true
    action: redact
  - id: kubernetes-secret-as-printed
    detect:
      regex: '(?m)^ *data: *\n(?:\s*#.*\n)*\s+[\w.-]+: *(?:[|>]-?\s+)?["'']?(?P<secret>[A-Za-z0-9+/]{10,}={0,2})["'']?(?:\s|$)(?:.*\n){0,20}? *kind: ["'']?[Ss]ecret["'']? *(?:\n|$)'
      unless: *encoded_sample
      random: true
    action: redact
  - id: uuid-key
    detect:
      regex: '(?i)(?:heroku|hubspot|snyk|messagebird|postmark|launchdarkly|railway)[\w.-]{0,12}(?:key|token)["'']?[ :?=]{1,6}["''`]?(?P<secret>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b'
      unless: '(?i)0{8}|-e89b-12d3-'
    action: redact
  - id: prefixed-token
    detect:
      regex: '\b(?:[a-z0-9]{1,10}[_-])?(?:sk|aat|pat|sat|tk|tkn|token|secret|apikey)[_-](?:[a-z0-9]{1,8}[_-]){0,2}[A-Za-z0-9]{16}[\w-]{4,}|\bsk-[\w-]{40,}'
      unless: '(?i)x{8}|example|^(?:page|next|[cx]srf)'
      random: true
    action: redact
  - id: named-secret
    detect:
      regex: '(?i)[\w-]*(?:secret|token|passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd|[_.-]auth|[_.-]pat|cred(?:ential)?s?|(?:api|app|access|account|admin|auth|client|consumer|encryption|license|master|preshared|private|secret|service|signing|subscription|unseal)[_. -]?key|(?-i:[A-Z]_KEY)|[?&]key)(?:[_. -]?(?:value|string|base|prod|live|v?\d{1,3}))?(?:\\?["'']?\]?(?::? ?(?:str|string))?[ \t]{0,20}(?:[:?.]*=>?|:)[ \t]{0,3}\\?["''`]?|["''], ?["'']|["'']?(?:,| \{)?\s{1,20}["'']?(?:value|default)["'']? ?[=:] ?["'']?|>\s{0,20})(?P<secret>[\w+/~.=-]{14,}(?::[\w-]{8,})?)\(?'
      # Samples, calls, public or passing values, addresses and attributes.
      unless: '(?i)x{8}|\.\.|\($|example|sample|dummy|fake|mock|s3cr[e3]t|t0k[e3]n|insecure|public|pub_?key|publishable|[cx]srf|authenticity|requestverif|(?:page|next|continuation|sync|cache|idempotency|site|primary|foreign|partition)[_-]?(?:token|key)|[=:"'' ](?:pk[._]|0x(?:[0-9a-f]{40}|\w{0,31})$|sha\d+[:-]|arn:)|[=:] *\w+\.[\w.]*(?:key|token|secret)'
      random: true
    action: redact
  - id: given-password
    detect:
      regex: '(?i)(?:\s--?[\w-]{0,30}(?:token|secret|password|api-?key) +["'']?|\blogin\s+\S+\s+password\s+|;\s*(?:password|pwd) ?= ?)(?P<secret>[^\s"'';$<{%\\/(\[-][^\s"'';(]{11,})'
      unless: '(?i)x{8}|example|sample|dummy|fake|test|[cx]srf|(?:page|next|starting)-token|arn:|[ =](?:id=|\w+\.\w)'
      random: true
    action: redact
  - id: quoted-password
    detect:
      regex: '(?i)(?:passw(?:or)?d|secret(?:_?key)?)["'']?(?:[ \t]{0,20}(?::?=>?|:)|\s+value=) ?["''](?P<secret>[^\s"''$<{%\\/(][^\s"''\\]{11,127})["'']'
      unless: '(?i)x{8}|example|sample|dummy|fake|test|s3cr[e3]t|insecure|pbkdf2|[ =]["''](?:\^|\[|.*(?:\$\{|\{\{|p[a@4]ss))'
      random: true
    action: redact
