export const MARKUP = `<script>document.title = "ran"</script><img src="/planted"> [click](javascript:alert(1))`;

const markup = JSON.stringify(MARKUP);

export const LIBRARY = {
  "lib/cuecard.yaml": `name: acme
sources:
  company: { path: company, prefix: false, public: true }
  security: { path: security, roles: [security] }
aliases: { audit: review }
`,
  "lib/company/review.md": `---
title: Code review
owner: platform
tags: [code, quality]
arguments:
  diff: { required: true }
---
Review {{ diff }}{% render "style" %}`,
  "lib/company/memo.md": "---\ndescription: Résumé of a meeting\nowner: people\ntags: [writing]\n---\nWrite a memo",
  "lib/company/_partials/style.md": "",
  "lib/company/deploy.md": "---\nroles: [engineer]\ntags: [code]\n---\nDeploy it",
  "lib/company/markup.md": `---\ntitle: ${markup}\ndescription: ${markup}\nowner: ${markup}\ntags: [${markup}]\n---\n${MARKUP}`,
  "lib/company/pdf/SKILL.md": "---\nname: pdf\ndescription: Fill in a form\n---\nRead references/forms.md",
  "lib/company/pdf/references/forms.md": "All about forms",
  "lib/company/tone/SKILL.md": "---\nname: tone\ndescription: Our tone\nuser-invocable: false\n---\nBe kind",
  "lib/company/broken.md": "---\narguments:\n  name: {}\n---\n{{ nmae }}",
  "lib/security/triage.md": "Triage the breach",
};
