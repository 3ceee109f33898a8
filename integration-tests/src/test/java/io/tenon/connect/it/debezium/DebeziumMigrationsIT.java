package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both sinks follow a table that the real Debezium captures, through its migrations. */
class DebeziumMigrationsIT {
  private static final String ROWS =
      "SELECT id, n, round(price * 10000), note, %s, channel FROM %s ORDER BY id";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private Map<String, String> converters = Map.of();

  @Test
  void copiesEqualTheSourceAfterEachMigration() {
    migrate(SharedCluster.json(true));
  }

  /** The converter's schemas must keep all that the sinks learn a migration from. */
  @Tag("campaign")
  @ParameterizedTest
  @ValueSource(strings = {"ProtobufFormatConverter", "AvroFormatConverter"})
  void copiesEqualTheSourceInARegistrysFormat(String converter) {
    migrate(SharedCluster.withRegistry(converter));
  }

  private void migrate(Map<String, String> formats) {
    converters = formats;
    Database database = cluster.database;
    database.execute(
        """
        CREATE TABLE source (id int PRIMARY KEY, n int, price numeric(12,2), old int NOT NULL,
          note text NOT NULL, tier text NOT NULL DEFAULT 'basic', seen timestamptz NOT NULL DEFAULT now());
        INSERT INTO source SELECT i, i, 1.25, 0, 'a', 'gold' FROM generate_series(1, 6) i;
        CREATE TABLE other (id int PRIMARY KEY)
        """);
    String topic = cluster.name + ".public.source";
    TOPICS.create(topic, 3);
    // Each task gets a partition of this topic, and so has work left when the first one stops.
    TOPICS.create(otherTopic(), 2);
    Map<String, String> source = cluster.debezium("source,public.other");
    source.putAll(converters);
    WORKER.api().submit(cluster.name + "-source", source);
    List<Map<String, String>> sinks =
        List.of(
            sink(cluster.name, topic),
            cluster.onClickHouse(sink(cluster.name + "-clickhouse", topic), "linger.ms=50"));
    sinks.forEach(sink -> WORKER.api().submit(sink.get("name"), sink));
    awaitCommitted(sinks, 6);
    assertThat(
            database.rows(
                "SELECT numeric_scale, is_nullable, column_default FROM information_schema.columns"
                    + " WHERE table_name = 't' AND column_name IN ('price', 'seen') ORDER BY 1"))
        .containsExactly("2|YES|null", "null|NO|null");

    // The wider key moves rows to other partitions, while their last changes are still unwritten.
    database.execute(
        """
        UPDATE source SET n = -1;
        ALTER TABLE source ALTER id TYPE bigint, ALTER n TYPE bigint, ALTER price TYPE numeric(16,4),
          ALTER note DROP NOT NULL, DROP old, ADD channel text NOT NULL DEFAULT 'web';
        INSERT INTO source SELECT 5000000000 + i, 5000000000, 12.3456 FROM generate_series(1, 6) i;
        UPDATE source SET n = id WHERE id <= 6
        """);
    awaitCommitted(sinks, 24);
    assertCopiesEqualTheSource("tier");

    addColumnsWhoseDefaultsDebeziumSendsAsZeros(sinks);

    database.execute("ALTER TABLE source RENAME tier TO segment");
    database.execute("UPDATE source SET n = 0 WHERE id = 5000000001");
    sinks.forEach(sink -> awaitQuestion(sink.get("name")));
    assertThat(WORKER.log()).contains("column.renames=t.tier=segment");
    sinks.forEach(sink -> WORKER.api().restartTasks(sink.get("name")));
    database.execute("INSERT INTO other SELECT generate_series(1, 4)");
    awaitCommitted(sinks, 33);
    sinks.forEach(sink -> awaitQuestion(sink.get("name")));
    for (Map<String, String> sink : sinks) {
      WORKER.api().delete(sink.get("name"));
      WORKER
          .api()
          .submit(sink.get("name"), SharedCluster.with(sink, "column.renames=t.tier=segment"));
    }
    awaitCommitted(sinks, 34);
    assertCopiesEqualTheSource("segment");
    addAColumnThatASequenceFills();
    assertThat(cluster.deadLetters()).isEmpty();
  }

  /** Its schema is that of {@code DEFAULT 0}, and only the new rows show the difference. */
  private void addAColumnThatASequenceFills() {
    cluster.database.execute("ALTER TABLE other ADD ticket serial");
    cluster.database.execute("INSERT INTO other SELECT generate_series(5, 24)");
    Await.until(
        "both sinks to doubt the old rows",
        () ->
            Stream.of("other_copy.\"ticket\" IS", "`ticket` REMOVE COMMENT")
                .allMatch(WORKER.log()::contains));
  }

  /** No event tells the old rows' time, until updates of two of them show it. */
  private void addColumnsWhoseDefaultsDebeziumSendsAsZeros(List<Map<String, String>> sinks) {
    Database database = cluster.database;
    database.execute(
        """
        ALTER TABLE source ADD created timestamptz NOT NULL DEFAULT now(),
          ADD visits int NOT NULL DEFAULT 0, ADD label text NOT NULL DEFAULT ''
        """);
    database.execute("INSERT INTO source (id, visits, label) VALUES (7, 3, 'new')");
    for (int id = 1; id <= 4; id++) {
      database.execute("UPDATE source SET n = 0 WHERE id = " + id);
    }
    awaitCommitted(sinks, 29);

    String rows = "SELECT id, %s, visits, label FROM %s ORDER BY id";
    String micros = "(extract(epoch FROM created) * 1000000)::bigint";
    List<String> expected = database.rows(rows.formatted(micros, "source"));
    assertThat(database.rows(rows.formatted(micros, "t"))).isEqualTo(expected);
    assertThat(
            STACK
                .clickHouse()
                .rows(cluster.name, rows.formatted("toUnixTimestamp64Micro(created)", "t FINAL")))
        .isEqualTo(expected);
  }

  private static void awaitQuestion(String sink) {
    Pattern stopped =
        Pattern.compile(
            "tenon_sink_table_stopped_partitions\\{connector=\"%s\",table=\"\\w+\\.t\".*} 1"
                .formatted(sink));
    Await.until(
        sink + " to stop a partition", () -> stopped.matcher(SharedCluster.scrape()).find());
  }

  private String otherTopic() {
    return cluster.name + ".public.other";
  }

  private void assertCopiesEqualTheSource(String tier) {
    List<String> rows = cluster.database.rows(ROWS.formatted(tier, "source"));
    assertThat(cluster.database.rows(ROWS.formatted(tier, "t"))).isEqualTo(rows);
    assertThat(STACK.clickHouse().rows(cluster.name, ROWS.formatted(tier, "t FINAL")))
        .isEqualTo(rows);
  }

  private static void awaitCommitted(List<Map<String, String>> sinks, long records) {
    for (Map<String, String> sink : sinks) {
      String name = sink.get("name");
      Await.until(
          name + " to commit " + records + " records",
          () -> {
            WORKER.api().checkHealthy(name);
            return TOPICS.committedBy(name) == records;
          });
    }
  }

  private Map<String, String> sink(String name, String topic) {
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics=" + topic + "," + otherTopic(),
            "table.mapping=" + otherTopic() + "=other_copy",
            "tasks.max=2",
            "auto.create=true",
            "auto.evolve=true");
    sink.remove("insert.mode");
    sink.putAll(converters);
    return sink;
  }
}
