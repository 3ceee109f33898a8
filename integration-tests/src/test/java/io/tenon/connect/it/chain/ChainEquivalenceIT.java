package io.tenon.connect.it.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.clickhouse.ClickHouseTableSinkTask;
import io.tenon.connect.jdbc.JdbcTableSinkTask;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import net.jqwik.api.statistics.Statistics;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * After any chain of steps, a sink's table equals what PostgreSQL computes from the source table,
 * wherever the task is restarted. Apart from the chain, the sinks set only {@code insert.mode} for
 * a topic of upserts, and {@code pk.mode} if the key is taken from the row.
 */
class ChainEquivalenceIT {
  private static LocalStack stack;
  private static Database postgres;
  private static ClickHouse clickHouse;
  private static int runs;

  @BeforeContainer
  static void start() {
    stack = new LocalStack();
    postgres = stack.postgres().createDatabase("chains");
    postgres.execute(RandomChanges.TABLE + ";" + RandomChain.LOOKUP_TABLES);
    clickHouse = stack.clickHouse();
  }

  @AfterContainer
  static void stop() {
    stack.close();
  }

  @Property(seed = "19", shrinking = ShrinkingMode.OFF)
  void tableEqualsTheQueryOfTheSource(@ForAll Random random) {
    // Whole events are chosen most often, because they allow the most kinds of step.
    RandomChanges.TopicFormat format =
        RandomChanges.TopicFormat.values()[Math.max(0, random.nextInt(5) - 2)];
    boolean schemas = random.nextBoolean();
    RandomChanges log = new RandomChanges(random, format, schemas, postgres);
    RandomChain chain = new RandomChain(random, format, postgres.login());
    boolean toClickHouse = random.nextInt(3) == 0;
    int transforms = random.nextBoolean() ? chain.length() : random.nextInt(chain.length());

    List<String> rows;
    try {
      rows = write(log, chain, transforms, format, toClickHouse, random);
    } catch (RuntimeException e) {
      assertThat(e)
          .as("%s, schemas %s, %s", format, schemas, chain)
          .hasMessageContaining(" stages");
      assertThat(transforms).as("%s fails with %s", chain, e).isPositive();
      transforms = 0;
      rows = write(log, chain, transforms, format, toClickHouse, random);
    }

    assertThat(rows)
        .as("%s, schemas %s, %d transforms of %s", format, schemas, transforms, chain)
        .containsExactlyInAnyOrderElementsOf(
            postgres.rows("SELECT " + compared(chain) + " FROM (" + chain.sql + ") q"));
    Statistics.label("kind")
        .collect(format, toClickHouse, transforms > 0)
        .coverage(
            kinds -> kinds.checkQuery(kind -> kind.get(2).equals(true)).percentage(p -> p > 20));
  }

  private static List<String> write(
      RandomChanges log,
      RandomChain chain,
      int transforms,
      RandomChanges.TopicFormat format,
      boolean toClickHouse,
      Random random) {
    String table = "t" + ++runs;
    Map<String, String> options = new HashMap<>(chain.options(transforms));
    options.putAll(Map.of("name", table, "table.name.format", table));
    if (format == RandomChanges.TopicFormat.UPSERTS) {
      options.put("insert.mode", "upsert");
    }
    if (chain.isKeyedByValue) {
      options.put("pk.mode", "record_value");
    }
    String key = "(" + String.join(", ", chain.key) + ")";
    if (!toClickHouse) {
      options.putAll(postgres.login());
      postgres.execute(
          "CREATE TABLE "
              + table
              + " ("
              + definitions(chain, false)
              + ", PRIMARY KEY "
              + key
              + ")");
      send(log, JdbcTableSinkTask::new, options, random);
      return postgres.rows("SELECT " + compared(chain) + " FROM " + table);
    }
    options.putAll(
        Map.of(
            "hostname",
            clickHouse.host(),
            "port",
            Integer.toString(clickHouse.port()),
            "username",
            ClickHouse.USER,
            "password",
            ClickHouse.PASSWORD));
    clickHouse.rows(
        "default",
        "CREATE TABLE %s (%s, v UInt64, gone UInt8) ENGINE = ReplacingMergeTree(v, gone) ORDER BY %s"
            .formatted(table, definitions(chain, true), key));
    send(log, ClickHouseTableSinkTask::new, options, random);
    return clickHouse.rows("default", "SELECT " + compared(chain) + " FROM " + table + " FINAL");
  }

  /**
   * Gives each task, with new transforms, a few records. Some tasks stop before they have
   * committed.
   */
  private static void send(
      RandomChanges log, Supplier<SinkTask> tasks, Map<String, String> options, Random random) {
    for (int committed = 0; committed < log.entries.size(); ) {
      int end = Math.min(log.entries.size(), committed + 1 + random.nextInt(25));
      try (TransformChain transforms = new TransformChain(options);
          SinkRun sink = new SinkRun(tasks.get(), options, false)) {
        sink.through(transforms).seek(committed);
        log.entries.subList(committed, end).forEach(entry -> sink.add(entry.key(), entry.value()));
        if (random.nextInt(4) == 0) {
          sink.put().committable();
        } else if (sink.start() <= end) {
          sink.flush();
          committed = end;
        }
      }
    }
  }

  private static String definitions(RandomChain chain, boolean inClickHouse) {
    return chain.columns.entrySet().stream()
        .map(
            column -> {
              String type = column.getValue();
              if (inClickHouse && type.endsWith("[]")) {
                type = "Array(int)";
              } else if (inClickHouse && !chain.key.contains(column.getKey())) {
                type = "Nullable(" + type + ")";
              }
              return column.getKey() + " " + type;
            })
        .collect(Collectors.joining(", "));
  }

  /**
   * Returns the columns to compare, in SQL that both databases accept. Arrays are left out, because
   * ClickHouse stores a null array as an empty one.
   */
  private static String compared(RandomChain chain) {
    return chain.columns.entrySet().stream()
        .filter(column -> !column.getValue().endsWith("[]"))
        .map(c -> "COALESCE(" + c.getKey() + (c.getValue().equals("int") ? ", -1)" : ", '-')"))
        .collect(Collectors.joining(", "));
  }
}
