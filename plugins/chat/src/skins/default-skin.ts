/** Each code point is a frame. */
export const SPINNER_FRAMES = {
  dots: '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏',
  bounce: '⠁⠂⠄⡀⢀⠠⠐⠈',
  grow: '▁▂▃▄▅▆▇█▇▆▅▄▃▂',
  arrows: '←↖↑↗→↘↓↙',
  star: '✶✷✸✹✺✹✸✷',
  moon: '🌑🌒🌓🌔🌕🌖🌗🌘',
  pulse: '◜◠◝◞◡◟',
  brain: '🧠💭💡✨💫🌟💡💭',
  sparkle: '⁺˚*✧✦✧*˚',
};
type SpinnerStyle = keyof typeof SPINNER_FRAMES;

const words = (text: string) => text.split(' ');

/** Every key that a skin may set, with the value that it inherits. */
export const DEFAULT_SKIN = {
  name: 'default',
  description: 'Gold and bronze, with a winged staff',
  colors: {
    banner_border: '#CD7F32',
    banner_title: '#FFD700',
    banner_accent: '#FFBF00',
    banner_dim: '#B8860B',
    banner_text: '#FFF8DC',
    ui_accent: '#FFBF00',
    ui_label: '#DAA520',
    ui_ok: '#4CAF50',
    ui_error: '#EF5350',
    ui_warn: '#FFA726',
    prompt: '#FFF8DC',
    input_rule: '#CD7F32',
    response_border: '#FFD700',
    session_label: '#DAA520',
    session_border: '#8B8682',
    status_bar_bg: '#1A1A2E',
    status_bar_text: '#C0C0C0',
    status_bar_strong: '#FFD700',
    status_bar_dim: '#8B8682',
    status_bar_good: '#8FBC8F',
    status_bar_warn: '#FFD700',
    status_bar_bad: '#FF8C00',
    status_bar_critical: '#FF6B6B',
    completion_menu_bg: '#1A1A2E',
    completion_menu_current_bg: '#333355',
    completion_menu_meta_bg: '#1A1A2E',
    completion_menu_meta_current_bg: '#333355',
    // The terminal's own palette suits its background, and takes a third of the bytes.
    syntax_keyword: 'bright_magenta',
    syntax_string: 'green',
    syntax_number: 'yellow',
    syntax_name: 'cyan',
    syntax_comment: 'dim',
  },
  spinner: {
    style: 'dots' as SpinnerStyle,
    waiting_faces: [
      '(｡◕‿◕｡)',
      '(◕‿◕✿)',
      '٩(◕‿◕｡)۶',
      '(✿◠‿◠)',
      '( ˘▽˘)っ',
      '♪(´ε` )',
      '(◕ᴗ◕✿)',
      'ヾ(＾∇＾)',
      '(≧◡≦)',
      '(★ω★)',
    ],
    thinking_faces: [
      '(｡•́︿•̀｡)',
      '(◔_◔)',
      '(¬‿¬)',
      '( •_•)>⌐■-■',
      '(⌐■_■)',
      '(´･_･`)',
      '◉_◉',
      '(°ロ°)',
      '( ˘⌣˘)♡',
      'ヽ(>∀<☆)☆',
    ],
    thinking_verbs: words('thinking weighing wondering puzzling sifting untangling sketching connecting considering'),
    wings: [] as string[][],
  },
  branding: {
    agent_name: 'Hermes',
    welcome: 'What shall we do? /help lists the commands.',
    goodbye: 'Safe travels.',
    response_label: '⚕ Hermes',
    prompt_symbol: '❯',
    help_header: 'Commands',
  },
  tool_prefix: '┊',
  tool_emojis: {} as Record<string, string>,
  banner_logo: `[bold #FFD700]█  █ █▀▀▀ █▀▀▄ █▄ ▄█ █▀▀▀ ▄▀▀▀[/]
[#FFBF00]█▀▀█ █▀▀  █▄▄▀ █ ▀ █ █▀▀   ▀▀▄[/]
[#CD7F32]▀  ▀ ▀▀▀▀ ▀  ▀ ▀   ▀ ▀▀▀▀ ▀▀▀[/]`,
  banner_hero: `[#FFD700]▀▀██▄▄ o ▄▄██▀▀[/]
[#FFD700]   ▀▀▀█┃█▀▀▀[/]
[#FFBF00]     ╭─╂─╮[/]
[#FFBF00]     ╰╮┃╭╯[/]
[#CD7F32]      ╰╂╯[/]
[#CD7F32]       ╹[/]`,
};

export type Skin = typeof DEFAULT_SKIN;
export type ColorKey = keyof Skin['colors'];
