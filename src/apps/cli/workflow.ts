export const WORKFLOW_PATH = ".github/workflows/cuecard.yml";

const AFTER_ANY_OUTCOME = "!cancelled() && steps.install.outcome == 'success'";

/** A GitHub Actions workflow that reviews the library in `folder`, a path from the repository's top. */
export function workflowFor(folder: string): string {
  // In JSON's quotes any name is text to YAML. To Actions, only an expression can stand for its own opening braces.
  const library = JSON.stringify(folder ? `./${folder}` : ".").replace(/\$\{\{/g, (braces) =>
    expression(`'${braces}'`),
  );
  return `name: Cuecard

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

env:
  LIBRARY: ${library}
  # Cuecard is not on npm. Set this repository variable to where your copy is, or write that here:
  # git+https://HOST/OWNER/cuecard.git#COMMIT, or the URL of the file that "npm pack" makes.
  CUECARD_PACKAGE: ${expression("vars.CUECARD_PACKAGE")}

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
        id: install
        run: |
          if [[ ! "$CUECARD_PACKAGE" =~ ^(git\\+|https://|file:) ]]; then
            echo "::error::Set the repository variable CUECARD_PACKAGE to the URL of your copy of Cuecard."
            exit 1
          fi
          npm install --prefix "$RUNNER_TEMP/cuecard" --allow-git=root --allow-remote=root --no-audit --no-fund "$CUECARD_PACKAGE"
          echo "$RUNNER_TEMP/cuecard/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Check
        run: cuecard check "$LIBRARY" --format github

      - name: Test
        if: ${expression(AFTER_ANY_OUTCOME)}
        run: cuecard test "$LIBRARY"

      - name: Compare
        if: ${expression(AFTER_ANY_OUTCOME)}
        env:
          # A breaking change or wider access fails the job, until somebody gives the pull request this label.
          IS_ACCEPTED: ${expression("contains(github.event.pull_request.labels.*.name, 'cuecard-accepted')")}
        run: |
          gate=(--fail-on "breaking,access")
          if [[ "$IS_ACCEPTED" == true ]]; then gate=(); fi
          cuecard diff "$LIBRARY" HEAD^1 --format markdown "\${gate[@]}" >> "$GITHUB_STEP_SUMMARY"
`;
}

function expression(source: string): string {
  return `\${{ ${source} }}`;
}
