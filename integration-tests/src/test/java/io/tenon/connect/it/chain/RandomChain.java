package io.tenon.connect.it.chain;

import io.tenon.connect.it.chain.RandomChanges.TopicFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A random chain of steps, and the query that gives its result from the source table. */
final class RandomChain {
  static final String LOOKUP_TABLES =
      """
      CREATE TABLE customers (id int PRIMARY KEY, country text);
      INSERT INTO customers VALUES (0, 'NO'), (1, 'SE'), (2, NULL), (3, 'NO');
      CREATE TABLE addresses (customer int, n int, PRIMARY KEY (customer, n));
      INSERT INTO addresses VALUES (0, 0), (0, 1), (1, 1), (3, 0), (3, 1), (3, 2)
      """;

  private static final String TRANSFORMS = "io.tenon.connect.transforms.";

  /** The type of each column in PostgreSQL. */
  final Map<String, String> columns = new LinkedHashMap<>();

  final boolean isKeyedByValue;
  List<String> key = List.of("id");
  String sql = "SELECT * FROM source";

  private final Random random;
  private final TopicFormat format;
  private final Map<String, String> login;
  private final List<Map<String, String>> steps = new ArrayList<>();
  private final Map<String, String> predicates = new HashMap<>();

  /** Columns that tell rows apart beside the id or the code, once a row has become several. */
  private final List<String> parts = new ArrayList<>();

  private boolean unwrapped;

  RandomChain(Random random, TopicFormat format, Map<String, String> login) {
    this.random = random;
    this.format = format;
    this.login = login;
    isKeyedByValue = random.nextInt(4) == 0;
    List.of("id:int", "code:text", "status:text", "qty:int", "customer_id:int", "tags:int[]")
        .forEach(column -> columns.put(column.split(":")[0], column.split(":")[1]));
    List<Runnable> choices =
        List.of(
            this::where,
            this::filter,
            this::project,
            this::lookUp,
            this::rekey,
            this::explode,
            this::lookUpEach,
            this::unwrap);
    for (int length = 1 + random.nextInt(5); steps.size() < length; ) {
      choices.get(random.nextInt(choices.size())).run();
    }
  }

  int length() {
    return steps.size();
  }

  /** The connector's options, with this many of the first steps as transforms. */
  Map<String, String> options(int transforms) {
    Map<String, String> options = new HashMap<>(predicates);
    for (int i = 0; i < steps.size(); i++) {
      String list = i < transforms ? "transforms" : "stages";
      String prefix = list + ".s" + i + ".";
      options.merge(list, "s" + i, (first, next) -> first + "," + next);
      steps.get(i).forEach((name, value) -> options.put(prefix + name, value));
    }
    return options;
  }

  @Override
  public String toString() {
    return steps.stream()
            .map(step -> new HashMap<>(step))
            .peek(step -> step.keySet().removeAll(login.keySet()))
            .toList()
        + " "
        + predicates;
  }

  private void where() {
    String condition = condition();
    select("SELECT * WHERE " + condition);
    query("SELECT * FROM (%s) q WHERE " + condition);
  }

  private void filter() {
    String condition = condition();
    String alias = "p" + steps.size();
    boolean negate = random.nextBoolean();
    predicates.merge("predicates", alias, (first, next) -> first + "," + next);
    predicates.put("predicates." + alias + ".type", TRANSFORMS + "Where");
    predicates.put("predicates." + alias + ".condition", condition);
    steps.add(
        Map.of(
            "type",
            "org.apache.kafka.connect.transforms.Filter",
            "predicate",
            alias,
            "negate",
            Boolean.toString(negate)));
    query("SELECT * FROM (%s) q WHERE (" + condition + (negate ? ")" : ") IS NOT TRUE"));
  }

  private void project() {
    String number = column("int");
    String computed = "COALESCE(" + number + ", 7) * 2 AS c" + steps.size();
    columns.keySet().removeIf(name -> !isNeeded(name) && random.nextInt(4) == 0);
    List<String> items = new ArrayList<>(columns.keySet());
    query("SELECT " + String.join(", ", items) + ", " + computed + " FROM (%s) q");
    // A column of the key need not be selected.
    boolean dropsId = !isKeyedByValue && key.equals(List.of("id")) && random.nextBoolean();
    items.removeIf(name -> dropsId && name.equals("id"));
    columns.put("c" + steps.size(), "int");
    select("SELECT " + String.join(", ", items) + ", " + computed);
  }

  private void lookUp() {
    if (columns.containsKey("customer_id")) {
      String name = "country" + steps.size();
      String join = random.nextBoolean() ? "inner" : "left";
      lookup(
          "table=customers", "on=customer_id=id", "select=country AS " + name, "join.type=" + join);
      columns.put(name, "text");
      query(
          "SELECT q.*, c.country AS "
              + name
              + " FROM (%s) q "
              + join
              + " JOIN customers c ON c.id = q.customer_id");
    }
  }

  private void lookUpEach() {
    if (format == TopicFormat.WHOLE_EVENTS
        && columns.containsKey("customer_id")
        && !parts.contains("n")) {
      lookup(
          "table=addresses", "on=customer_id=customer", "join.type=inner", "multiple.matches=each");
      query("SELECT q.*, a.n FROM (%s) q JOIN addresses a ON a.customer = q.customer_id");
      fannedOut("n");
    }
  }

  private void explode() {
    if (format == TopicFormat.WHOLE_EVENTS && columns.remove("tags") != null) {
      String kept = "SELECT " + String.join(", ", columns.keySet());
      select(kept + ", EXPLODE(tags) AS tag");
      query(kept + ", unnest(tags) AS tag FROM (%s) q");
      fannedOut("tag");
    }
  }

  private void fannedOut(String column) {
    columns.put(column, "int");
    parts.add(column);
    rekey();
  }

  /**
   * Only whole events can be keyed by other columns, since the old key must be read from {@code
   * before}.
   */
  private void rekey() {
    List<String> names = new ArrayList<>(List.of("id"));
    if (format == TopicFormat.WHOLE_EVENTS) {
      names.set(0, random.nextBoolean() ? "id" : "code");
      names.addAll(parts);
      if (columns.containsKey("status") && random.nextBoolean()) {
        names.add("status");
      }
    }
    key = names;
    String only = names.get(0);
    select(
        "SELECT * PARTITION BY "
            + (names.size() == 1
                ? "STRUCT(" + only + " := " + only + ")"
                : String.join(", ", names)));
  }

  private void unwrap() {
    if (format != TopicFormat.UPSERTS && !unwrapped) {
      unwrapped = true;
      boolean byCode =
          format == TopicFormat.WHOLE_EVENTS && parts.isEmpty() && random.nextBoolean();
      if (byCode) {
        select("SELECT " + String.join(", ", columns.keySet()));
        key = List.of("code");
      }
      steps.add(Map.of("type", TRANSFORMS + "ToUpsert", "key.fields", byCode ? "code" : ""));
    }
  }

  private String condition() {
    String number = column("int");
    String text = column("text");
    List<String> conditions =
        List.of(
            number + " > 1",
            number + " IS NULL OR " + number + " <> 2",
            text + " IN ('open', 'NO', 'k1', 'k2', 'k3')",
            "NOT (" + text + " = 'closed' AND " + number + " < 3)");
    return conditions.get(random.nextInt(conditions.size()));
  }

  private boolean isNeeded(String column) {
    return List.of("id", "code").contains(column) || key.contains(column) || parts.contains(column);
  }

  private String column(String type) {
    List<String> names =
        columns.keySet().stream().filter(n -> columns.get(n).equals(type)).toList();
    return names.get(random.nextInt(names.size()));
  }

  private void select(String statement) {
    steps.add(Map.of("type", TRANSFORMS + "Select", "sql", statement));
  }

  private void lookup(String... settings) {
    Map<String, String> step = new HashMap<>(login);
    step.put("type", "io.tenon.connect.jdbc.JdbcLookup");
    IntStream.range(0, settings.length)
        .mapToObj(i -> settings[i].split("=", 2))
        .forEach(setting -> step.put(setting[0], setting[1]));
    steps.add(step);
  }

  private void query(String around) {
    sql = around.formatted(sql);
  }
}
