import {OWN_JOB, textsOf} from '../shell/argument.ts';
import {parseOptions} from './options.ts';
import {CHANGES_SYSTEM, CONTROLS_SERVICES, dangerous, housekeeping, READS, RUNS, type Table} from './outcome.ts';
import {subcommands} from './subcommands.ts';

const KILLS = dangerous('kills processes');
const CHANGES_DISKS = dangerous('changes disks or file systems');
const SCHEDULES = dangerous('schedules commands to run later');

export const SYSTEM: Table = {
  // `kill %1` and `kill $!` can only end what the same command line started.
  kill: (args) => {
    const {operands, has} = parseOptions(args, '-s -n');
    if (args[0]?.text === '-0' || (has('-l -L') && args.length <= 2)) return READS;
    const isOwnJob = operands.every(({text}) => text === OWN_JOB || text.startsWith('%'));
    return isOwnJob && operands.length > 0 && !args.slice(1).some(({text}) => /^-\d/.test(text))
      ? RUNS
      : housekeeping(KILLS.reason);
  },
  'pkill killall killall5 xkill kill-port fkill': KILLS,
  fuser: (args) => (parseOptions(args).has('-k --kill') ? KILLS : RUNS),
  tmux: subcommands([['kill-server|kill-session', KILLS]], {valued: '-L -S -f'}),
  'shutdown reboot halt poweroff init telinit': dangerous('shuts the machine down'),
  'mkfs mke2fs mkswap fsck wipefs blkdiscard cryptsetup losetup swapon swapoff umount': CHANGES_DISKS,
  'lvremove vgremove pvremove lvreduce mdadm hdparm resize2fs tune2fs': CHANGES_DISKS,
  'fdisk sfdisk gdisk sgdisk cfdisk parted': (args) =>
    /^(-l|--list)$/.test(args[0]?.text ?? '') ? RUNS : CHANGES_DISKS,
  'diskutil zfs zpool': subcommands([['list|info|status|get', READS]], {otherwise: CHANGES_DISKS}),
  mount: (args) => (args.length === 0 ? READS : CHANGES_DISKS),
  'useradd userdel usermod adduser deluser groupadd groupdel passwd chpasswd chsh visudo sudoedit': CHANGES_SYSTEM,
  'iptables ip6tables nft ufw firewall-cmd pfctl modprobe insmod rmmod setcap setenforce chattr': CHANGES_SYSTEM,
  'update-alternatives update-grub grub-install csrutil nvram': CHANGES_SYSTEM,
  sysctl: (args) =>
    parseOptions(args).has('-w -p --system --load') || textsOf(args).join().includes('=') ? CHANGES_SYSTEM : READS,
  ip: subcommands([['* add|del|delete|set|flush|change|replace|exec', CHANGES_SYSTEM]]),
  defaults: subcommands([['write|delete', CHANGES_SYSTEM]]),
  'systemctl launchctl supervisorctl': subcommands(
    [['status|show|cat|list|print|is-active|is-enabled|is-failed|list-units|list-unit-files|list-timers', READS]],
    {valued: '-t -p -c --type', otherwise: CONTROLS_SERVICES},
  ),
  'service rc-service': subcommands([['* status, --status-all', RUNS]], {otherwise: CONTROLS_SERVICES}),
  pm2: subcommands([['stop|restart|reload|delete|kill|startup', CONTROLS_SERVICES]]),
  journalctl: (args) =>
    parseOptions(args).flags.some((flag) => /^--(vacuum|rotate|flush|setup|cursor-file)/.test(flag))
      ? CHANGES_SYSTEM
      : READS,
  crontab: (args) => (textsOf(args).join() === '-l' ? READS : SCHEDULES),
  'at batch': SCHEDULES,
};
