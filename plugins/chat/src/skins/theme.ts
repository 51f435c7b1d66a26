import {brightness, type ColorDepth, type Rgb, toRgb} from './color.ts';
import {type ColorKey, type Skin, SPINNER_FRAMES} from './default-skin.ts';
import {markupLines} from './markup.ts';
import {ATTRIBUTES, type Painter, painter, parseStyle, type Style} from './style.ts';

export type Theme = ReturnType<typeof createTheme>;

/** A skin as one terminal can show it. Its functions add colour; making text inert is up to the caller. */
export function createTheme(skin: Skin, depth: ColorDepth) {
  const styleOf = (key: ColorKey) => parseStyle(skin.colors[key]) ?? {};
  const painters = new Map<string, Painter>();
  function cached(id: string, style: () => Style): Painter {
    const found = painters.get(id) ?? painter(style(), depth);
    painters.set(id, found);
    return found;
  }

  /** Keys that end in `_bg` colour the background. */
  const paint = (key: ColorKey, text: string) =>
    cached(key, () => (key.endsWith('_bg') ? {background: styleOf(key).foreground} : styleOf(key)))(text);

  /** Dark text means that the skin is meant for a light terminal. */
  const isLight = brightness(styleOf('banner_text').foreground ?? 15) < 0.45;

  /** A faint background of the colour. Fewer colours have no faint ones, so there the text takes it. */
  const tint = (key: ColorKey, text: string) =>
    cached(`tint ${key}`, () => {
      const {foreground} = styleOf(key);
      if (depth !== 'truecolor' || foreground === undefined) return styleOf(key);
      const mix = (value: number) => Math.round(isLight ? value * 0.16 + 214 : value * 0.26 + 10);
      const [red, green, blue] = toRgb(foreground);
      const background: Rgb = [mix(red), mix(green), mix(blue)];
      return {background, foreground: styleOf('banner_text').foreground};
    })(text);

  const names = Object.keys(ATTRIBUTES) as (keyof typeof ATTRIBUTES)[];
  const attributes = Object.fromEntries(names.map((name) => [name, painter({attributes: [name]}, depth)])) as Record<
    keyof typeof ATTRIBUTES,
    Painter
  >;
  const {bold, dim} = attributes;
  const accent = (text: string) => paint('ui_accent', text);

  return {
    ...attributes,
    name: skin.name,
    depth,
    hasColor: depth !== 'plain' && depth !== 'no-color',
    isLight,
    paint,
    tint,
    branding: skin.branding,
    spinner: skin.spinner,
    toolPrefix: skin.tool_prefix,
    toolEmojis: new Map(Object.entries(skin.tool_emojis)),
    art: (key: 'banner_logo' | 'banner_hero') => markupLines(skin[key], styleOf('banner_accent'), depth),
    inquirerTheme: {
      prefix: {idle: accent('?'), done: paint('ui_ok', '✔')},
      spinner: {interval: 120, frames: [...SPINNER_FRAMES[skin.spinner.style]].map(accent)},
      icon: {cursor: '❯'},
      style: {
        answer: accent,
        highlight: accent,
        searchTerm: accent,
        message: (text: string) => bold(text),
        help: dim,
        disabled: dim,
        description: (text: string) => paint('ui_label', text),
        error: (text: string) => paint('ui_error', `> ${text}`),
        defaultAnswer: (text: string) => dim(`(${text})`),
        key: (text: string) => accent(`<${text}>`),
      },
    },
  };
}
