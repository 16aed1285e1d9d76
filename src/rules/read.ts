import { readDocuments } from '../formats/documents.ts';
import { messageOfLine, parseLogLine } from '../formats/log-line.ts';
import { parseDuration } from '../formats/time.ts';
import { compileUserRegex } from '../formats/user-regex.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import { numberAt, type Path } from '../model/json.ts';
import type { Pattern } from '../model/signal.ts';
import { listOf, nearest } from '../model/words.ts';
import { ruleFile, RULES_VERSION, type UserRule } from './schema.ts';

export interface CheckedRule extends UserRule {
  compiled?: Pattern;
}

type Refuse = (path: Path, problem: string) => never;

/** Reads rule files. `knownIds` are the built-in diagnoses, which rules may explain but not redefine. */
export function readRules(
  files: readonly { file: string; text: string }[],
  knownIds: readonly string[],
): CheckedRule[] {
  const read = files.flatMap(({ file, text }) => readFile(file, text));
  const ids = [...knownIds];
  for (const { rule, refuse } of read) {
    if (ids.includes(rule.id)) refuse(['id'], `${rule.id} is taken`);
    ids.push(rule.id);
  }
  return read.map(({ rule, refuse }) => check(rule, ids, refuse));
}

function readFile(file: string, text: string): { rule: UserRule; refuse: Refuse }[] {
  const [document] = readDocuments(text, {
    onProblem(reason) {
      throw new UsageError(`${file}: ${reason}`);
    },
  });
  if (!document) throw new UsageError(`${file}: it is empty; a rule file starts with "version: ${RULES_VERSION}".`);
  const refuse: Refuse = (path, problem) => {
    const field = path.findLast((step) => typeof step === 'string');
    throw new UsageError(`${file}:${document.linesAt(path)[0]?.line ?? 1}: ${field ? `${field}: ` : ''}${problem}`);
  };
  if ((numberAt(document.value, 'version') ?? 0) > RULES_VERSION) {
    refuse(['version'], `this faultline reads version ${RULES_VERSION}; the file needs a newer one`);
  }
  const parsed = ruleFile.safeParse(document.value, {
    error: ({ input }) => (input === undefined ? 'is missing' : undefined),
  });
  if (!parsed.success) {
    // A misspelt key also makes the right one go missing, and is the better hint.
    const { issues } = parsed.error;
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
    const path = issue.path as Path;
    return issue.code === 'unrecognized_keys'
      ? refuse([...path, issue.keys[0]!], 'is no field of a rule file')
      : refuse(path, issue.message);
  }
  return parsed.data.rules.map((rule, index) => ({
    rule,
    refuse: (path, problem) => refuse(['rules', index, ...path], problem),
  }));
}

function check(rule: UserRule, ids: readonly string[], refuse: Refuse): CheckedRule {
  for (const [index, { id, within }] of rule.explains.entries()) {
    const near = ids.includes(id) ? undefined : nearest(id, ids);
    if (near)
      refuse(['explains', index], `there is no diagnosis ${id}${near.length > 0 ? `; near it: ${listOf(near)}` : ''}`);
    if (within && parseDuration(within) === undefined)
      refuse(['explains', index, 'within'], 'must be a duration such as 10m');
  }
  let compiled: Pattern | undefined;
  try {
    compiled = rule.pattern === undefined ? undefined : linearPattern(rule.pattern);
  } catch (error) {
    refuse(['pattern'], messageOf(error));
  }
  for (const [index, sample] of rule.samples.entries()) {
    const message = messageOfLine(parseLogLine(sample));
    if (!message.toLowerCase().includes(rule.message.toLowerCase())) {
      refuse(['samples', index], `after its time and level, this line does not hold the message "${rule.message}"`);
    }
    if (compiled && !compiled.exec(message)) refuse(['samples', index], 'this line does not match the pattern');
  }
  return { ...rule, compiled };
}

/** RE2 takes time in proportion to the text, whatever the pattern. */
function linearPattern(source: string): Pattern {
  const expression = compileUserRegex(source);
  const names = Object.keys(expression.namedGroups());
  return {
    exec(text) {
      const matcher = expression.matcher(text);
      if (!matcher.find()) return null;
      const groups = Object.fromEntries(names.map((name) => [name, matcher.group(name) ?? undefined]));
      return { 0: matcher.group() ?? '', index: matcher.start(), groups };
    },
  };
}
