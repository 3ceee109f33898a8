package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.Data;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The effect of each option, Confluent's and Aiven's among them, and mistakes in them. */
class SourceOptionsTest {
  private static final String BY_ID = "mode=incrementing;";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTables() {
    db.execute(
        """
        CREATE TABLE t (id serial PRIMARY KEY, state text, made timestamptz NOT NULL, changed timestamptz);
        INSERT INTO t (state, made, changed)
          VALUES ('new', '2024-01-01', '2024-01-03'), ('Gone', '2024-01-02', NULL);
        CREATE SCHEMA other;
        CREATE TABLE other.u (n serial, code text);
        INSERT INTO other.u VALUES (7, 'x');
        CREATE TABLE parted (id serial PRIMARY KEY) PARTITION BY HASH (id);
        CREATE TABLE other.part PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0)
        """);
  }

  /** The result is each record's topic and key. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      value = {
        BY_ID + "table.whitelist= T , other.U => t {'id':1}, t {'id':2}, u null",
        BY_ID + "table.blacklist=t => u null",
        BY_ID + "schema.pattern=oth%;catalog.pattern=tests => u null",
        BY_ID + "table.names.qualify=false;incrementing.initial=1 => t {'id':2}",
        BY_ID
            + "table.whitelist=t;key.form=none;dialect.name=PostgreSqlDatabaseDialect;quote.sql.identifiers=never;sql.quote.identifiers=false"
            + " => t null, t null",
        BY_ID
            + "table.whitelist=t;transaction.isolation.mode=SERIALIZABLE;query.suffix=FOR"
            + " SHARE;query.retry.attempts=3;connection.attempts=2;connection.backoff.ms=1;key.columns=state"
            + " => t {'state':'new'}, t {'state':'Gone'}",
        BY_ID
            + "table.include.list=.*\\.[tu];incrementing.column.mapping=public.t:id,"
            + " .*u:n;key.columns.mapping=.*u:[code|n] => t {'id':1}, t {'id':2}, u"
            + " {'code':'x','n':7}",
        "mode=timestamp;table.whitelist=t;timestamp.column.name=changed, made => t {'id':2}, t"
            + " {'id':1}",
        "mode=timestamp;table.whitelist=t;timestamp.columns.mapping=.*:[changed|made];timestamp.initial=1704200000000"
            + " => t {'id':1}",
        "mode=timestamp;table.whitelist=t;timestamp.column.name=made;timestamp.initial.ms=1704100000000"
            + " => t {'id':2}",
        "mode=timestamp;table.whitelist=t;timestamp.column.name=changed;validate.non.null=false =>"
            + " t {'id':1}",
        "mode=bulk;poll.interval.ms=600000;query=SELECT * FROM t;query.suffix=ORDER BY id DESC"
            + " LIMIT 1;topic.prefix=q;key.columns=id => q {'id':2}"
      })
  void optionsChooseTheRowsAndTheirKeys(String options, String expected) {
    List<String> records = List.of(expected.split(", "));
    assertThat(db.sourceProblems(options)).isEmpty();
    SourceRun source = db.source(options);

    assertThat(
            source.take(records.size()).stream().sorted(Comparator.comparing(SourceRecord::topic)))
        .extracting(record -> record.topic() + " " + Data.json(record.keySchema(), record.key()))
        .isEqualTo(records);
    assertThat(source.metric("records-written")).isEqualTo(records.size());
  }

  @Test
  void partitionedTableIsReadIfItsKindIsListed() {
    db.execute("INSERT INTO parted DEFAULT VALUES");

    assertThat(db.source(BY_ID + "table.types=partitioned table").changes(1))
        .containsExactly("{'id':1} {'id':1}");
  }

  @Test
  void listedValuesMeanDeletedAndTooManyKeysFailTheTask() {
    SourceRun source =
        db.source(
            BY_ID + "table.whitelist=t;soft.delete.column=state;soft.delete.values=gone, void");

    assertThat(source.changes(2).get(1)).isEqualTo("{'id':2} null");
    assertThat(source.restart("reconcile.interval.ms=10", "reconcile.max.keys=1").failure())
        .contains("reconcile.max.keys=1");
  }

  @Test
  void keysInMemoryGiveTombstonesAndWriteNoTable() {
    SourceRun source =
        db.source(BY_ID + "table.whitelist=t;reconcile.interval.ms=10;reconcile.keys.store=memory");
    source.take(2);
    source.restart().assertIdle();
    db.execute("DELETE FROM t WHERE id = 1");

    assertThat(source.changes(1)).containsExactly("{'id':1} null");
    assertThat(db.rows("SELECT to_regclass('tenon_source_keys')")).containsExactly("null");
  }

  @Test
  void stageJoinsTheRowsAndItsBadRecordFailsTheTaskUnlessTolerated() {
    db.execute(
        "CREATE TABLE names AS SELECT * FROM (VALUES (1, 'a'), (1, 'b'), (2, 'c')) v (id, name)");
    SourceRun source =
        db.source(
            BY_ID + "table.whitelist=t;stages=j",
            String.join(";", Lookups.asStage(db, "j", "table=names;on=id=id")));

    assertThat(source.failure()).contains("public.t@", "multiple.matches");
    assertThat(source.restart("errors.tolerance=all", "skip.failed.rows=true").column("name", 1))
        .containsExactly("c");
    assertThat(source.metric("records-rejected")).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "table.whitelist=t | mode | Missing",
        "mode=newest | mode | timestamp+incrementing",
        "mode=timestamp | timestamp.column.name | needs it",
        BY_ID + "table.whitelist=t,tt | table.whitelist | no table tt",
        BY_ID + "table.include.list=t | table.include.list | as in public.t",
        BY_ID + "schema.pattern=pubic | schema.pattern | no schema",
        BY_ID + "table.whitelist=t;query.suffix=garbage | query.suffix | garbage",
        "mode=bulk;topic.prefix=q;query=SELECT '{}'::jsonb ? 'a' AS a | query | as ??",
        "mode=bulk;topic.prefix=q;query=SELECT 'a'::bytea AS b;text.columns=b | text.columns |"
            + " holds bytes",
        BY_ID + "table.whitelist=parted | table.whitelist | add that to table.types",
        BY_ID + "table.whitelist=t;table.blacklist=u | table.blacklist | beside table.whitelist",
        BY_ID + "table.include.list=( | table.include.list | Unclosed group",
        BY_ID
            + "table.whitelist=t;incrementing.column.name=state | incrementing.column.name | whole"
            + " numbers",
        BY_ID + "table.whitelist=t;query.suffix=DESC | query.suffix | pass over rows",
        BY_ID + "table.whitelist=t;soft.delete.column=state | soft.delete.values | list the values",
        BY_ID + "table.whitelist=t;text.columns=nope | text.columns | no column",
        BY_ID + "table.whitelist=u;reconcile.interval.ms=1 | key.columns | no primary key",
        BY_ID + "connection.password=wrong | connection.password | password",
        BY_ID + "query.masked=SELECT 1 | query.masked | config provider",
        "mode=timestamp;table.whitelist=t;timestamp.column.name=changed | timestamp.column.name |"
            + " may be null",
        "mode=timestamp;table.whitelist=t;timestamp.column.name=mode | timestamp.column.name |"
            + " made",
        "mode=bulk;query=SELECT nope FROM t;topic.prefix=q | query | nope",
        "mode=bulk;query=SELECT 1 | topic.prefix | a topic's name",
        "mode=timestamp;query=TABLE"
            + " t;topic.prefix=q;timestamp.column.name=made;exactly.once.support=required | mode |"
            + " may share a time"
      })
  void mistakeShowsAtSubmissionOnItsOption(String options, String option, String words) {
    assertThat(db.sourceProblems(options))
        .containsOnlyKeys(option)
        .extractingByKey(option)
        .asString()
        .contains(words);
  }
}
