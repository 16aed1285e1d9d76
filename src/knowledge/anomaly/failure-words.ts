// Whether a message that no diagnosis knows reports a failure, and how specific it is.
import { readAccess } from '../../formats/access-log.ts';

const anyOf = (...parts: string[]): RegExp => new RegExp(parts.join('|'), 'i');

/** Words that a healthy program does not use. */
const PLAIN = anyOf(
  String.raw`\b(?:errors?|fail(?:ed|s|ure|ing)|unable|cannot|can't|could ?n[o']t|did ?n[o']t|denied|refus(?:ed|es|ing)|forbidden|invalid|illegal|timed out|exceed(?:ed|s)|unavailable|unreachable|unhealthy|unauthori[sz]ed|degraded|expired|insufficient|corrupt\w*|rejected|aborted|crash\w*|killed|fatal|panic(?:ked)?|exception|exhausted|malformed|mismatch\w*|incompatible|deadlock\w*|segfault)\b`,
  String.raw`\bnot (?:found|ready|available|allowed|permitted|healthy|responding|reachable)\b|\bno such\b|\bnone are\b|(?<!\d )\bout of (?!\d)`,
  // The C library's, the shells' and the loader's texts that have none of those.
  String.raw`unbound variable|bad (?:substitution|interpreter|file descriptor|gateway|request)|core dumped|dumped core|segmentation fault|undefined symbol|no space left|read-only file system|too many open files|already in use|resource busy|not a directory|is a directory|argument list too long|stale file handle|connection reset|no route to`,
  String.raw`\[(?:emerg|alert|crit)\]|\bis DOWN\b|\bHEALTH_(?:WARN|ERR)\b|\b[1-9][\d.]*% packet loss|emergency mode|exiting due to|\bExited +\S+ +(?:[3-9]|\d{2,})\b|\bavc: |\[FIRING\b|alertstate="firing"(?<!"(?:Watchdog|InfoInhibitor)".{0,200})`,
);
// `KeyError`, `FailedMount`, `EtcdMembersDegraded: `, `CrashLoopBackOff`.
const IN_A_NAME =
  /[a-z](?:Error|Exception|Failed|Failure|Degraded|Unavailable|BackOff|NotReady)\b(?![=(]|"?: ?"?(?:[Ff]alse|0)\b)|\b(?:Err|Failed|Invalid)[A-Z][a-z]|\bFAIL\b/;
/** Words that harmless notices use too. */
const MILD = anyOf(
  '失败|错误|无法|エラー|失敗|오류|실패|ошибка|fehler|erreur',
  String.raw`\b(?:missing|unknown|unexpected\w*|unrecogni[sz]ed|unsupported|undefined|unresolv\w+|wrong|bad|stuck|down|hangs?|hung|never|stale|conflict\w*|duplicate|immutable|lost|lacks?|blocked|broken|untolerated|unmet|giving up|gave up|overlap\w*|limit reached|reached (?:the |its )?(?:limit|max\w*))\b`,
  String.raw`\b(?:must|too (?:far|slow|many|few|long|large|big|small|old|short|high|low)|already (?:exists|allocated)|is (?:required|empty|full|locked)|timeout (?:waiting|while|expired|after)|expected .{1,80}\b(?:got|found|but))\b`,
  String.raw`(?:\bnot|n't) (?:\w+ )?(?:match|exist|have|contain|support|defined|set|specified|valid|provided|registered|implemented|running|start|compatible|recogni[sz]ed|supported|enough|been|be)\b`,
  String.raw`\bno (?:\w+ ){1,3}(?:found|available|left|match\w*|provided|specified)\b|\bno (?:matching|available|valid|suitable)\b`,
);
// Words of failure that report none: `0 errors`, `failurePolicy: Fail`, `--fail-fast`, `/var/log/error.log`.
const NOT_SAID = anyOf(
  String.raw`\b(?:0|no|zero|without|not?(?:thing)?(?: any| is| are| longer| more)?|non-)[ ]?(?:errors?|fail\w*|corrupt\w*|degraded|unavailable|fatal|crash\w*|missing|unhealthy|stuck|down)|\berrors +dropped\b|\b(?:shut\w*|scal\w+|tear\w*|state) down\b|state UNKNOWN`,
  String.raw`\b(?:corruption check\w*|crash ?(?:dump|kernel|recovery)|failure[ -]?(?:domain|threshold|policy)|error (?:handl|log|page|rate|budget)\w*)`,
  String.raw`\b[\w.]{0,40}(?:errors?|err|fail\w*|unreachable|unavailable|degraded|killed|rejected|expired|aborted)"?\s*[=:]\s*"?(?:0(?![\dx])|null|nil|<nil>|false|none|""|\[\]|[,}])`,
  String.raw`(?<![\w-])--?[a-z][\w-]{0,80}(?:=\S{1,200})?|\b(?:failurePolicy|restartPolicy|terminationMessagePolicy|severity|log[_-]?level|level)"?[=:] ?"?\w+`,
  String.raw`(?<![\w.-])[\w.-]{0,100}/[\w./-]{1,300}|\b\w{1,40}\.(?:go|log|py|html)\b|(?<=\w)-(?:errors?|fail\w*)\b|\b(?:error|fail\w*|crash)-(?=\w)`,
);
// A command that a shell is about to run, a line of a script or of `--help`, or the headings of columns.
const NOT_A_REPORT =
  /^\++ |^\s*(?:echo|printf|if|elif|trap) ["'![-]|^\s+--?[a-z]|\(default[ :][^()]*\)$|^(?=.*\S {2,}\S)[A-Z\s|/()%-]+$/;
const IN_PASSING = /\/favicon\.ico|\/robots\.txt/;

export const FailureLevel = { none: 0, mild: 1, plain: 2 } as const;

export function failureLevelOf(line: string): number {
  const words = line.slice(0, 2000);
  const access = readAccess(words);
  if (access) {
    if (access.status >= 500 || access.why) return FailureLevel.plain;
    return access.status >= 400 && !IN_PASSING.test(words) ? FailureLevel.mild : FailureLevel.none;
  }
  if (/^(?:< )?HTTP\/[\d.]+ 4\d\d\b/.test(words)) return FailureLevel.mild;
  // The status and size at the end of an access log's line that was wrapped.
  if (/(?:^\s*|" )5\d\d(?: \d+(?: "|$)|$)/.test(words)) return FailureLevel.plain;
  if (NOT_A_REPORT.test(words)) return FailureLevel.none;
  const said = words.replace(EVERY_NOT_SAID, ' ');
  if (PLAIN.test(said) || IN_A_NAME.test(said) || /status=\d+\/(?!SUCCESS)[A-Z]|code=exited, status=[1-9]/.test(words))
    return FailureLevel.plain;
  return MILD.test(said) ? FailureLevel.mild : FailureLevel.none;
}

const EVERY_NOT_SAID = new RegExp(NOT_SAID, 'gi');

/** What shells, systemd and test runners print after any failure. */
export const SAYS_NOTHING =
  /Error executing test process|failed to execute wrapped command|^(?:error: )?exit (?:status|code) \d+\W*$|^Error: unhealthy cluster$|Main process exited|Control process exited|Failed with result|^Failed to start [^:]*$|command terminated with exit code|^[^\p{L}\d]*$/iu;
// A closing summary, or advice.
const SUMS_UP = anyOf(
  String.raw`^\s*(?:Active: |Process: \d|Main PID: |npm (?:ERR!|error) |make(?:\[\d+\])?: \*\*\*|BEGIN failed|Job for \S+ failed|Dependency failed for|(?:hint|note): |To see the stack|See ["']|\S+ +: ok=\d|--- FAIL|FAIL\b|status code: \d+)`,
  String.raw`^(?:[\w./:'"-]+ ){0,4}(?:failed|failure|aborted|error)\W*$|(?:exit (?:status|code):? \d+|non-zero (?:return|exit) code|failed to complete the change|test failed|timed out waiting for the condition)\W*$`,
  String.raw`start request repeated too quickly|see (?:the )?(?:logs?|above|previous)|errors? occurred:?$|^(?:\S+ ){0,8}\S+:$|^https?://\S+$`,
  // What the installer adds to any failed wait.
  String.raw`^Cluster initialization failed because|^The cluster should be accessible for|^The 'wait-for install-complete' subcommand|^Bootstrap failed to complete|^Attempted to gather (?:debug logs|ClusterOperator)`,
);
// These only pass on that something further down failed.
const PASSES_ON = /connection refused|timed out|deadline exceeded|not yet available|unavailable|was answered with/i;

/** 0 for a reason, 1 for what follows from many reasons, 2 for a summary, 3 for what follows any failure. */
export function vaguenessOf(words: string): number {
  if (SAYS_NOTHING.test(words)) return 3;
  return SUMS_UP.test(words) ? 2 : Number(PASSES_ON.test(words));
}

const COMPLAINT = anyOf(
  String.raw`\b(?:keeps?|is|are|stays?|remains?|gets?|getting|goes|now|still|constantly|always) (?:\w+ ){0,2}?(?:crash\w*|restarting|failing|stuck|down|broken|degraded|unreachable|unavailable|unhealthy|pending|hanging|timing out|evicted|not ?ready|oom\w*|errors?)\b`,
  String.raw`\b(?:fails?|failed|crash(?:es|ed)|hangs|panics|times out|dies|stuck|unable to|cannot|can ?not|can't|won't|never (?:becomes?|comes?|starts?|joins?)|no longer|stopped [a-z]+ing)\b`,
  String.raw`(?:\bnot|n't) (?:\w+ )?(?:work|start|com(?:e|ing) up|join|respond|resolv|reach|connect|schedul)`,
);
const SEES = /(?<!not |n't )\b(?:see|seeing|get|getting|hit|hitting)\b/i;
// A question, a wish, or what is past.
const NO_COMPLAINT =
  /\?\s*$|\b(?:should|if|whether|would|used to|earlier|previously|yesterday|any ?more|fine now|resolved|fixed|no longer (?:fail|crash|see))/i;

/** Whether a person's sentences say that something is wrong now. */
export function complains(text: string): boolean {
  return text
    .slice(0, 2000)
    .split(/(?<=[.?!]) +(?=[A-Z])/)
    .filter((sentence) => !NO_COMPLAINT.test(sentence))
    .some(
      (sentence) =>
        COMPLAINT.test(sentence.replace(EVERY_NOT_SAID, ' ')) ||
        (SEES.test(sentence) && failureLevelOf(sentence) === FailureLevel.plain),
    );
}
