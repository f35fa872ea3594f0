import { IMPACTS } from "../../library/review/diff/change.js";

export const WORKFLOW_PATH = ".github/workflows/cuecard.yml";

const LABELS = IMPACTS.map((impact) => `cuecard-${impact}`).join(", ");

/** A GitHub Actions workflow that reviews the library in `folder`, a path from the repository's top. */
export function workflowFor(folder: string): string {
  // In JSON's quotes any name is text to YAML. To Actions, only an expression can stand for its own opening braces.
  const library = JSON.stringify(folder ? `./${folder}` : ".").replace(/\$\{\{/g, (braces) =>
    expression(`'${braces}'`),
  );
  return `name: Cuecard

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
    types: [checks_requested]

permissions:
  contents: read
  # These two tell whether a label was given after the last push.
  actions: read
  pull-requests: read

env:
  LIBRARY: ${library}
  # Cuecard is not on npm. Write where your copy is: git+https://HOST/OWNER/cuecard.git#COMMIT, or the URL of the file
  # that "npm pack" makes. A repository variable can say it too, but a pull request from a fork gets no variables.
  CUECARD_PACKAGE: ${expression("vars.CUECARD_PACKAGE || 'URL-OF-YOUR-CUECARD'")}
  # If that copy or a git source is in another private repository, give this secret a token that can read it.
  GIT_TOKEN: ${expression("secrets.CUECARD_GIT_TOKEN || github.token")}
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: credential.${expression("github.server_url")}.helper
  GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GIT_TOKEN"; }; f'

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          # This is the pull request, merged. Its first parent is the branch that it goes into.
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-node@v6
        with:
          node-version: 24

      - name: Install Cuecard
        run: |
          if [[ ! "$CUECARD_PACKAGE" =~ ^(git\\+|https://|file:) ]]; then
            echo "::error::Write the URL of your copy of Cuecard in ${WORKFLOW_PATH}, at CUECARD_PACKAGE."
            exit 1
          fi
          npm install --prefix "$RUNNER_TEMP/cuecard" --allow-git=root --allow-remote=root --no-audit --no-fund "$CUECARD_PACKAGE"
          echo "$RUNNER_TEMP/cuecard/node_modules/.bin" >> "$GITHUB_PATH"

      # If this fails, nothing below runs, so a pasted secret is not copied to the log or the summary.
      - name: Check
        run: cuecard check "$LIBRARY" --strict --format github

      - name: Test
        run: cuecard test "$LIBRARY"

      # A label counts only if it was given since the last push, which is when the first run for this commit began.
      - name: Read the labels
        if: contains(join(github.event.pull_request.labels.*.name), 'cuecard-')
        env:
          GH_TOKEN: ${expression("github.token")}
          NUMBER: ${expression("github.event.pull_request.number")}
          BRANCH: ${expression("github.event.pull_request.head.ref")}
          COMMIT: ${expression("github.event.pull_request.head.sha")}
          ORIGIN: ${expression("github.event.pull_request.head.repo.full_name")}
          JUST_GIVEN: ${expression("github.event.action == 'labeled' && github.event.label.name || ''")}
        run: |
          PUSHED=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs" -X GET -f event=pull_request -f branch="$BRANCH" -f per_page=100 --jq '
            [.workflow_runs[] | select(.head_repository.full_name == env.ORIGIN)]
            | .[:(map(.head_sha == env.COMMIT) + [false] | index(false))] | last.created_at // "never"')
          export PUSHED
          given=$(gh api "repos/$GITHUB_REPOSITORY/issues/$NUMBER/events" --paginate --jq '
            .[] | select(.event == "labeled" and .created_at > env.PUSHED) | .label.name')
          echo "FRESH_LABELS=,$JUST_GIVEN,\${given//$'\\n'/,}," >> "$GITHUB_ENV"

      # A merge queue has no labels. Each pull request in it has passed this step already.
      - name: Compare
        if: github.event_name == 'pull_request'
        env:
          LABELS: ${expression("join(github.event.pull_request.labels.*.name)")}
        run: |
          gates=""
          for kind in ${IMPACTS.join(" ")}; do
            label=",cuecard-$kind,"
            if [[ ",$LABELS," != *"$label"* || "\${FRESH_LABELS:-}" != *"$label"* ]]; then gates+="\${gates:+,}$kind"; fi
          done
          status=0
          cuecard diff "$LIBRARY" HEAD^1 --format markdown \${gates:+--fail-on "$gates"} >> "$GITHUB_STEP_SUMMARY" || status=$?
          if [[ $status == 1 ]]; then
            echo "::error::To accept what the log lists, add the label of each kind that it names: ${LABELS}. After a push, remove the label and add it again."
          fi
          exit "$status"
`;
}

function expression(source: string): string {
  return `\${{ ${source} }}`;
}
