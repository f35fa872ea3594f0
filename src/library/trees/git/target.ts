const GIT_TARGET = /^git\+\w+:\/\//;

export function isGitTarget(target: string): boolean {
  return GIT_TARGET.test(target);
}
