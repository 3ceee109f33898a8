package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wide rows, altered tables and mistaken options. */
class LookupLimitsTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(strings = {"lookup.cache=NONE", Lookups.FULL})
  void wideRowsAreFetchedInParts(String cache) {
    db.execute(
        "CREATE TABLE wide AS SELECT id, repeat('x', 200000) v FROM generate_series(0, 149) id");
    Function<List<SinkRecord>, List<String>> lookup =
        Lookups.open(db, true, "table=wide;on=key=id;connection.maxResultBuffer=12M", cache);
    List<SinkRecord> records = Lookups.records(Collections.nCopies(150, "{}").toArray());

    assertThat(lookup.apply(records)).hasSize(150).allMatch(outcome -> outcome.length() > 200_000);
    long failures = Lookups.metric("wide", "numLoadFailures");
    assertThat(lookup.apply(records)).hasSize(150);

    assertThat(Lookups.metric("wide", "numLoadFailures"))
        .isEqualTo(failures)
        .isLessThanOrEqualTo(2);
    assertThat(Lookups.metric("wide", "latestLoadTime")).isPositive();
  }

  @Test
  void restartedTaskSeesANewColumnWhileAnotherStillHoldsTheTable() {
    db.execute("CREATE TABLE c AS SELECT 0 id, 'Acme' AS name");
    Function<List<SinkRecord>, List<String>> other = Lookups.open(db, false, "table=c;on=key=id");
    other.apply(Lookups.records("{}"));

    db.execute("ALTER TABLE c ADD tier text DEFAULT 'gold'");

    assertThat(Lookups.open(db, false, "table=c;on=key=id").apply(Lookups.records("{}")))
        .containsExactly("{'name':'Acme','tier':'gold'}");
    assertThat(other.apply(Lookups.records("{}"))).containsExactly("{'name':'Acme'}");
    db.closePlugins();
    Lookups.assertNoThreadIsLeft();
  }

  @Test
  void headerQueryAndOrderMayBeWrittenAsPeopleWriteThem() {
    db.execute("CREATE TABLE c AS SELECT 7 id, unnest('{1,NULL,2}'::int[]) v");
    List<SinkRecord> records = Lookups.records("{}");
    records.get(0).headers().addInt("Customer-Id", 7);

    assertThat(
            Lookups.open(
                    db,
                    false,
                    "query=select * from c; -- all",
                    "on=header.customer-id=id;multiple.matches=first;order.by=v desc nulls last")
                .apply(records))
        .containsExactly("{'v':2}");
  }

  @Test
  void leastRetriesAreMadeAfterTheTimeIsUp() {
    db.execute("CREATE VIEW slow AS SELECT 0 id, pg_sleep(5)::text v");
    Function<List<SinkRecord>, List<String>> lookup =
        Lookups.open(
            db,
            false,
            "table=slow;on=key=id;query.timeout.ms=100;retry.timeout.ms=0;retry.backoff.ms=1;lookup.max-retries=2");

    assertThatThrownBy(() -> lookup.apply(Lookups.records("{}"))).hasMessageContaining("gave up");
    assertThat(Lookups.metric("slow", "numLoadFailures")).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stages=j;stages.j.join_type=inner                                       | stages.j.join_type
          insert.mode=upsert                                                      | stages
          stages=j;stages.j.join.type=inner;stages.j.on.filtered=tombstone;insert.mode=insert | stages.j.on.filtered
          """)
  void optionThatWouldDoNothingIsRefused(String settings, String option) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Map<String, String> options = db.options(Lookups.asStage(db, "j", "table=t;on=id=id"));
    options.putAll(db.options(Lookups.split("topics=t", settings)));
    options.put("consumer.override.isolation.level", "read_committed");

    assertThat(new JdbcTableSinkConnector().validate(options).configValues())
        .filteredOn(value -> !value.errorMessages().isEmpty())
        .singleElement()
        .returns(option, ConfigValue::name);
  }
}
