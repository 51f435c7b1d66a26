import {type Classifier, dangerous, RUNS, type Table} from './outcome.ts';
import {subcommands} from './subcommands.ts';

const WIPES = dangerous('wipes a database');

const wipes = (phrases: string, valued = '') => subcommands([[phrases, WIPES]], {valued});

/** For a task runner, which takes several tasks at once and settings between them. */
const wipesWith =
  (task: RegExp): Classifier =>
  (args) =>
    args.some(({text}) => task.test(text)) ? WIPES : RUNS;

const DOCTRINE = wipesWith(/^(doctrine|d):((database|d|schema|s):(drop|d)|(fixtures|f):(load|l))$/);

/** The commands with which frameworks and migration tools drop, empty or rebuild a whole database. */
export const FRAMEWORKS: Table = {
  'rails rake': wipesWith(/^db:(drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)(:|$)/),
  'artisan sail': wipesWith(/^(migrate:(fresh|refresh|reset)|db:wipe)$/),
  'console symfony': DOCTRINE,
  mix: wipesWith(/^(ecto\.(drop|reset)|ash\.reset),?$/),
  'manage.py django-admin django': wipes('flush|reset_db|reset_schema, migrate * zero', '--settings --database'),
  alembic: wipes('downgrade base', '-c -n -x --config --name'),
  flask: wipes('db downgrade base', '-A --app'),
  prisma: wipes('migrate reset, db push --force-reset|--accept-data-loss', '--schema'),
  supabase: wipes('db reset, stop --no-backup', '--workdir'),
  'drizzle-kit': wipes('push --force'),
  'sequelize sequelize-cli': wipesWith(/^db:(drop|migrate:undo:all|seed:undo:all)$/),
  'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm': wipesWith(
    /^(schema:(drop|fresh)|migration:fresh)$/,
  ),
  knex: wipes('migrate:rollback --all', '--knexfile --env'),
  ace: wipesWith(/^(migration:(fresh|refresh|reset)|db:(wipe|truncate))$/),
  'dotnet-ef': wipes('database drop, database update 0', '-p -s -c --project --startup-project --context'),
  flyway: wipesWith(/^clean$/),
  liquibase: wipesWith(/^drop-?all$/i),
  'diesel sqlx': wipes('database|db reset|drop', '--database-url'),
  'dbmate goose migrate': wipesWith(/^(drop|reset|-all)$/),
  wp: wipes('db reset|drop|clean, site empty'),
  drush: wipesWith(/^(sql[:-]drop|site[:-]install|si)$/),
  heroku: wipesWith(/^pg:reset$/),
};

/** The scripts through which an interpreter starts one of these, as in `php artisan`. */
export const FRAMEWORK_SCRIPTS = /^(artisan|console|manage\.py|rails|rake|ace)$/;
