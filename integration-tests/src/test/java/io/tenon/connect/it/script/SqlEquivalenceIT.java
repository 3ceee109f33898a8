package io.tenon.connect.it.script;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.it.fixture.ScriptUnderTest;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.process.Unchecked;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.local.InMemoryEngine;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random scripts on random changes end with the tables that PostgreSQL computes from the same SQL.
 */
class SqlEquivalenceIT {
  private static final boolean LONG = Boolean.getBoolean("campaign.long");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  /** Takes a topic, a key and a value. */
  private interface Sender {
    void send(String topic, String key, String value);
  }

  @BeforeEach
  void createTables() {
    cluster.database.execute(
        "CREATE TABLE all_rows (k bigint, n bigint, m bigint, d numeric(20, 2), s text); CREATE"
            + " TABLE final_rows (LIKE all_rows)");
  }

  /** The heap is sometimes so small that every record is flushed and evicted. */
  @Test
  void inMemoryWithRandomInterleavingsCommitsAndCrashes() {
    int nonEmpty = 0;
    for (int seed = 0; seed < (LONG ? 5_000 : 150); seed++) {
      Random random = new Random(seed);
      RandomScript script = new RandomScript(random, "t", 6);
      SqlOptions options =
          SqlOptions.of(
              Map.of(
                  "sql",
                  script.text.toString(),
                  "bootstrap.servers",
                  "127.0.0.1:1",
                  "emit.interval.ms",
                  seed % 4 == 0 ? "0" : "500"));
      InMemoryEngine engine =
          new InMemoryEngine(
              options,
              1 + random.nextInt(3),
              seed % 3 == 0 ? 5_000 : 1 << 24,
              new ManualClock(Instant.EPOCH));
      cluster.database.execute("TRUNCATE all_rows, final_rows");
      change(
          random,
          "t",
          150,
          (topic, key, value) ->
              engine.append(
                  topic,
                  key.getBytes(UTF_8),
                  value == null ? null : value.getBytes(UTF_8),
                  0,
                  new RecordHeaders()));

      while (engine.step(random::nextInt)) {
        int dice = random.nextInt(100);
        if (dice < 10) {
          engine.commit();
        } else if (dice < 12) {
          engine.abort();
        }
      }
      engine.runToEnd();

      for (Map.Entry<String, String> result : script.expected.entrySet()) {
        Map<String, String> rows = new TreeMap<>();
        engine
            .records(result.getKey())
            .forEach(
                record ->
                    apply(
                        rows,
                        new String(record.key(), UTF_8),
                        record.value() == null ? null : new String(record.value(), UTF_8)));
        assertThat(rows)
            .as("%s, with the seed %d, of%n%s", result.getKey(), seed, script.text)
            .isEqualTo(expected(result.getValue()));
        nonEmpty += rows.isEmpty() ? 0 : 1;
      }
    }
    assertThat(nonEmpty).isGreaterThan(300);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onAWorkerThatIsRestartedInBetween(int seed) {
    Random random = new Random(seed);
    RandomScript generated = new RandomScript(random, cluster.name, 10);
    ScriptUnderTest script = new ScriptUnderTest(cluster, WORKER);
    TOPICS.create(cluster.name, 2);
    TOPICS.create(cluster.name + "_log", 1);
    script.submit(generated.text.toString(), "tasks.max=2");

    for (int round = 0; round < 2; round++) {
      change(random, cluster.name, 1_000, TOPICS::send);
      if (round > 0) {
        WORKER.api().restartTasks(cluster.name);
      }
      generated.expected.forEach(
          (topic, query) ->
              script.awaitEqual(
                  () -> {
                    Map<String, String> rows = new TreeMap<>();
                    script.table(topic).stream()
                        .map(row -> row.replace('\'', '"').split(" ", 2))
                        .forEach(row -> apply(rows, row[0], row[1]));
                    return rows;
                  },
                  expected(query)));
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, LONG ? 20 : 1);
  }

  /**
   * Sends the table's changes as upserts, tombstones and Debezium events, and applies them to
   * PostgreSQL.
   */
  private void change(Random random, String topic, int count, Sender sender) {
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i < count; i++) {
      int key = random.nextInt(count / 5);
      boolean asEvent = key % 2 == 0;
      String keyText = asEvent ? "{\"k\":" + key + "}" : Integer.toString(key);
      sql.append("DELETE FROM final_rows WHERE k = " + key + ";");
      if (random.nextInt(5) == 0) {
        sender.send(
            topic,
            keyText,
            asEvent && random.nextBoolean() ? "{\"op\":\"d\",\"before\":{},\"source\":{}}" : null);
        sender.send(topic + "_log", keyText, null);
        continue;
      }
      Object[] values =
          Stream.of(
                  random.nextInt(20) - 5,
                  random.nextInt(5),
                  BigDecimal.valueOf(random.nextInt(2000) - 500, 2),
                  "'" + "abcé".charAt(random.nextInt(4)) + "'")
              .map(value -> random.nextInt(8) == 0 ? null : value)
              .toArray();
      String row = "{'n':%s,'m':%s,'d':%s,'s':%s}".formatted(values).replace('\'', '"');
      sender.send(
          topic, keyText, asEvent ? "{\"op\":\"u\",\"source\":{},\"after\":" + row + "}" : row);
      sender.send(topic + "_log", keyText, row);
      Stream.of("final_rows", "all_rows")
          .forEach(
              table ->
                  sql.append(
                      "INSERT INTO "
                          + table
                          + " VALUES ("
                          + key
                          + ", %s, %s, %s, %s);".formatted(values)));
    }
    cluster.database.execute(sql.toString());
  }

  private Map<String, String> expected(String query) {
    Map<String, String> rows = new TreeMap<>();
    cluster.database.rows("SELECT k, row_to_json(r) FROM (" + query + ") r").stream()
        .map(row -> row.split("\\|", 2))
        .forEach(row -> apply(rows, row[0], row[1]));
    return rows;
  }

  private static void apply(Map<String, String> rows, String key, String json) {
    JsonNode row = json == null ? null : Unchecked.call(() -> JSON.readTree(json));
    rows.compute(
        key,
        (same, former) ->
            row == null
                ? null
                : Stream.of("n", "m", "d", "s")
                    .map(row::get)
                    .map(
                        value ->
                            value.isNumber()
                                ? value.decimalValue().stripTrailingZeros().toPlainString()
                                : value.asText())
                    .collect(joining("|")));
  }
}
