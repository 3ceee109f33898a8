package io.tenon.connect.it.types;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.with;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.types.SourceValues.SourceValue;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Takes a source's values by several routes into sinks, and compares what each sink has stored or
 * refused with a file of {@link TypeOutcomes}. The connectors all run at once, because starting
 * them takes most of the time.
 */
final class TypeRun {
  private final SharedCluster cluster;
  private final ConnectWorker worker;
  private final SourceValues values;
  private final Database database;
  private final TypeStore source;
  private final Map<TypeRoute, String> topics = new EnumMap<>(TypeRoute.class);
  private final List<TypeSink> sinks = new ArrayList<>();

  /** A sink. Its connector and its table have the same name. */
  private record TypeSink(String name, TypeRoute route, TypeStore target, TypeOutcomes outcomes) {
    String deadLetters() {
      return name + "-dead";
    }
  }

  /** Creates and fills the table {@code source} in the database, which {@code source} reads. */
  TypeRun(
      SharedCluster cluster,
      ConnectWorker worker,
      SourceValues values,
      Database database,
      TypeStore source) {
    this.cluster = cluster;
    this.worker = worker;
    this.values = values;
    this.database = database;
    this.source = source;
    values.createIn(database);
  }

  /**
   * Starts Debezium for a route.
   *
   * @param debezium gives a configuration that captures the table {@code source}, for a name that
   *     is its topic prefix and is unique among the connectors
   * @param schema the part of the topic's name between the prefix and the table
   */
  TypeRun capture(TypeRoute route, String schema, Function<String, Map<String, String>> debezium) {
    String name = nameOf(route);
    Map<String, String> config = debezium.apply(name);
    config.putAll(route.converters(false));
    if (route == TypeRoute.SCHEMALESS) {
      with(config, "decimal.handling.mode=string");
    } else {
      with(config, "column.propagate.source.type=.*");
    }
    createTopic(route, name + "." + schema + ".source");
    worker.api().submit(name, config);
    return this;
  }

  /** Starts a sink for each route. Debezium's routes must have been captured. */
  TypeRun into(TypeStore target, String outcomesFile, TypeRoute... routes) {
    for (TypeRoute route : routes) {
      if (!topics.containsKey(route)) {
        startJdbc(route);
      }
      TypeOutcomes outcomes = new TypeOutcomes(outcomesFile, values, route);
      start(new TypeSink(nameOf(route) + "_" + sinks.size(), route, target, outcomes));
    }
    return this;
  }

  /** Adds the rows for Debezium to stream, waits for every sink, and checks every value. */
  void check() {
    assertThat(sinks).isNotEmpty();
    int count = values.values.size();
    topics
        .values()
        .forEach(topic -> await("the snapshot in " + topic, () -> TOPICS.size(topic) == count));
    values.insertInto(database, SourceValues.STREAMED);
    Map<String, Map<Integer, String>> originals = new HashMap<>();
    values.types.forEach(
        (column, type) -> originals.put(column, read(source, "source", column, type)));
    List<String> differences = new ArrayList<>();
    for (TypeSink sink : sinks) {
      long records = sink.route.isDebezium() ? 2L * count : count;
      await(sink.name + " to commit", () -> TOPICS.committedBy(sink.name) >= records);
      Map<Integer, String> refusals = refusals(sink);
      originals.forEach(
          (column, original) -> compare(sink, column, original, refusals, differences));
    }
    assertThat(differences.stream().sorted().collect(joining("\n"))).isEmpty();
  }

  private void startJdbc(TypeRoute route) {
    String name = nameOf(route);
    createTopic(route, name + ".source");
    if (route == TypeRoute.LOOKUP) {
      values.values.forEach(
          value -> TOPICS.send(name + ".source", "" + value.id(), "{\"id\":" + value.id() + "}"));
      TOPICS.flush();
      return;
    }
    Map<String, String> config = new HashMap<>(database.login());
    config.putAll(route.converters(false));
    with(
        config,
        "connector.class=JdbcTableSourceConnector",
        "table.whitelist=source",
        "mode=bulk",
        "poll.interval.ms=3600000",
        "topic.prefix=" + name + ".");
    worker.api().submit(name, config);
  }

  private void start(TypeSink sink) {
    List<String> columns =
        values.types.keySet().stream()
            .filter(column -> !sink.outcomes.type(column).startsWith(TypeOutcomes.AUTO))
            .map(column -> column + " " + sink.outcomes.type(column))
            .toList();
    sink.target.execute(sink.target.create(sink.name, columns));
    TOPICS.create(sink.deadLetters(), 1);
    sinks.add(sink);
    Map<String, String> config =
        cluster.sink(
            "name=" + sink.name,
            "topics=" + topics.get(sink.route),
            "table.name.format=" + sink.name,
            "auto.evolve=" + (columns.size() < values.types.size()),
            "errors.deadletterqueue.topic.name=" + sink.deadLetters());
    config.keySet().removeIf(option -> option.contains(".converter"));
    config.putAll(sink.route.converters(true));
    if (sink.route == TypeRoute.SCHEMALESS) {
      with(config, "decimal.handling.mode=string", "epoch.unit=" + units());
    } else if (sink.route == TypeRoute.LOOKUP) {
      database.login().forEach((option, value) -> config.put("transforms.join." + option, value));
      with(
          config,
          "transforms=join",
          "transforms.join.type=JdbcLookup",
          "transforms.join.table=source",
          "transforms.join.on=id=id",
          "transforms.join.select=" + String.join(",", values.types.keySet()));
    }
    worker.api().submit(sink.name, sink.target.sink(config));
  }

  /** Debezium counts milliseconds in a column of few fractional digits. Its name must say so. */
  private String units() {
    return values.types.keySet().stream()
        .filter(column -> column.endsWith("_millis"))
        .map(column -> "," + column + ":milliseconds")
        .collect(joining("", "*:microseconds", ""));
  }

  private void compare(
      TypeSink sink,
      String column,
      Map<Integer, String> original,
      Map<Integer, String> refusals,
      List<String> differences) {
    String type = sink.outcomes.type(column);
    String where = column + " in " + sink.name;
    if (type.startsWith(TypeOutcomes.AUTO)) {
      String created = sink.target.typeOf(sink.name, column);
      if (created.isEmpty() || (type.contains(":") && !type.equals("auto:" + created))) {
        differences.add(where + ": expected " + type + ", found auto:" + created);
        return;
      }
      type = created;
    }
    Map<Integer, String> stored = read(sink.target, sink.name, column, type);
    for (SourceValue value : values.values) {
      int rows = !value.column().equals(column) ? 0 : sink.route.isDebezium() ? 2 : 1;
      for (int row = 0; row < rows; row++) {
        int id = value.id() + row * SourceValues.STREAMED;
        String expected = sink.outcomes.outcome(value, row > 0, original.get(id));
        String found = stored.getOrDefault(id, TypeOutcomes.REFUSED + refusals.get(id));
        boolean refusedRightly =
            expected.startsWith(TypeOutcomes.REFUSED)
                && !stored.containsKey(id)
                && found.contains(expected.substring(TypeOutcomes.REFUSED.length()));
        if (!refusedRightly && !found.equals(expected)) {
          differences.add(
              "%s, value %d%s: expected %.100s, found %.400s"
                  .formatted(
                      where, value.index() + 1, row > 0 ? " streamed" : "", expected, found));
        }
      }
    }
  }

  /** Returns the error of each dead letter by its row's ID, which its original offset gives. */
  private Map<Integer, String> refusals(TypeSink sink) {
    Map<Integer, String> refusals = new HashMap<>();
    int count = values.values.size();
    for (ConsumerRecord<String, String> letter : TOPICS.read(sink.deadLetters())) {
      int offset = Integer.parseInt(SharedCluster.header(letter, "offset"));
      refusals.put(
          offset % count + 1 + offset / count * SourceValues.STREAMED,
          SharedCluster.header(letter, "exception.message"));
    }
    return refusals;
  }

  private static Map<Integer, String> read(
      TypeStore store, String table, String column, String type) {
    return store.rows(store.select(table, column, type)).stream()
        .map(row -> row.split("\\|", 2))
        .collect(Collectors.toMap(cells -> Integer.valueOf(cells[0]), cells -> cells[1]));
  }

  private void await(String what, BooleanSupplier condition) {
    Await.until(
        what,
        () -> {
          if (condition.getAsBoolean()) {
            return true;
          }
          worker
              .api()
              .call("GET", "/connectors", null)
              .forEach(connector -> worker.api().checkHealthy(connector.asText()));
          return false;
        });
  }

  private void createTopic(TypeRoute route, String topic) {
    TOPICS.create(topic, 1);
    topics.put(route, topic);
  }

  private String nameOf(TypeRoute route) {
    return cluster.name + "_" + route.name().toLowerCase(Locale.ROOT);
  }
}
