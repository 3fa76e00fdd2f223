// The system calls that no build or test needs, and that give most of the kernel's bugs their way in.

/** Each call's number on x86-64, on i386 and on arm64. */
const REFUSED: Record<string, [number | undefined, number | undefined, number | undefined]> = {
  add_key: [248, 286, 217],
  request_key: [249, 287, 218],
  keyctl: [250, 288, 219],
  bpf: [321, 357, 280],
  perf_event_open: [298, 336, 241],
  userfaultfd: [323, 374, 282],
  // What is read through a ring would also escape the record of a run's reads.
  io_uring_setup: [425, 425, 425],
  io_uring_enter: [426, 426, 426],
  io_uring_register: [427, 427, 427],
  init_module: [175, 128, 105],
  finit_module: [313, 350, 273],
  delete_module: [176, 129, 106],
  kexec_load: [246, 283, 104],
  kexec_file_load: [320, undefined, 294],
  mount: [165, 21, 40],
  umount: [undefined, 22, undefined],
  umount2: [166, 52, 39],
  pivot_root: [155, 217, 41],
  open_tree: [428, 428, 428],
  move_mount: [429, 429, 429],
  fsopen: [430, 430, 430],
  fsconfig: [431, 431, 431],
  fsmount: [432, 432, 432],
  fspick: [433, 433, 433],
  mount_setattr: [442, 442, 442],
  open_tree_attr: [467, 467, 467],
  open_by_handle_at: [304, 342, 265],
  quotactl: [179, 131, 60],
  quotactl_fd: [443, 443, 443],
  swapon: [167, 87, 224],
  swapoff: [168, 115, 225],
  acct: [163, 51, 89],
  reboot: [169, 88, 142],
  syslog: [103, 103, 116],
};

/** The kernel's AUDIT_ARCH of each convention that a processor runs, with its column above. */
const CONVENTIONS: Partial<Record<NodeJS.Architecture, { audit: number; column: number }[]>> = {
  x64: [
    { audit: 0xc000003e, column: 0 },
    { audit: 0x40000003, column: 1 },
  ],
  arm64: [{ audit: 0xc00000b7, column: 2 }],
};

const [LOAD, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
/** Offsets in the kernel's seccomp_data. */
const [CALL, CONVENTION] = [0, 4];
const ALLOW = 0x7fff0000;
/** ENOSYS, as from a kernel that lacks the call, which programs know how to do without. */
const REFUSE = 0x00050000 | 38;
/** The x32 convention has the same calls under numbers from here on. */
const X32 = 0x40000000;

/** A jump counts the instructions that it skips. */
type Instruction = [code: number, value: number, ifTrue?: number, ifFalse?: number];

/** The filter as a classic BPF program for bwrap's --seccomp. Nothing on a processor that the table lacks. */
export function seccompFilter(arch: NodeJS.Architecture = process.arch): Buffer | undefined {
  const sections = CONVENTIONS[arch]?.flatMap(({ audit, column }): Instruction[] => {
    const calls = Object.values(REFUSED).flatMap((numbers) => numbers[column] ?? []);
    const checks: Instruction[] = [
      [LOAD, CALL],
      [JUMP_IF_AT_LEAST, X32, calls.length + 1],
      ...calls.map((call, index): Instruction => [JUMP_IF_EQUAL, call, calls.length - index]),
      [RETURN, ALLOW],
      [RETURN, REFUSE],
    ];
    return [[JUMP_IF_EQUAL, audit, 0, checks.length], ...checks];
  });
  if (!sections) return undefined;
  const program: Instruction[] = [[LOAD, CONVENTION], ...sections, [RETURN, REFUSE]];
  return Buffer.concat(program.map(encode));
}

function encode([code, value, ifTrue = 0, ifFalse = 0]: Instruction): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt16LE(code, 0);
  bytes.writeUInt8(ifTrue, 2);
  bytes.writeUInt8(ifFalse, 3);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}
