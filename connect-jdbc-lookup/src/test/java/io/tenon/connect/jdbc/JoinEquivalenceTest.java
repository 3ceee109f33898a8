package io.tenon.connect.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.Data;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.connect.sink.SinkRecord;

/** Whatever the cache, a lookup gives what the database's own join gives. */
class JoinEquivalenceTest {
  private static final List<String> CACHES =
      List.of(
          "lookup.cache=NONE",
          Lookups.PARTIAL,
          "lookup.cache.max-rows=3;lookup.cache.caching-missing-key=false",
          Lookups.FULL);

  /** The SQL for each value of {@code multiple.matches}: the rows of record {@code r}, as JSON. */
  private static final Map<String, String> MATCHES =
      Map.of(
          "each", "SELECT id, jsonb_build_object('id', id, 'v', v) j FROM dim d WHERE %s",
          "first",
              "SELECT id, jsonb_build_object('id', id, 'v', v) j FROM dim d WHERE %s ORDER BY id"
                  + " LIMIT 1",
          "array",
              "SELECT 0 id, jsonb_agg(jsonb_build_object('id', id, 'v', v) ORDER BY id) j FROM dim"
                  + " d WHERE %s HAVING count(*) > 0",
          "fail",
              "SELECT 0 id, CASE count(*) WHEN 1 THEN jsonb_agg(jsonb_build_object('id', id, 'v',"
                  + " v))->0 ELSE '\"bad\"' END j FROM dim d WHERE %s HAVING count(*) > 0");

  private final TestDatabase db = new TestDatabase();

  @Property(seed = "11", tries = 40)
  void outputIsTheSqlJoins(
      @ForAll Random random,
      @ForAll boolean inner,
      @ForAll boolean composite,
      @ForAll @IntRange(max = 3) int mode) {
    String matches = List.of("each", "first", "array", "fail").get(mode);
    db.reset();
    db.execute(
        "CREATE TABLE dim (id int PRIMARY KEY, a numeric(4,1), b text, v text); CREATE TABLE facts"
            + " (n int, a numeric, b text)");
    db.execute(
        IntStream.range(0, random.nextInt(25))
            .map(i -> i * 7 % 25)
            .mapToObj(
                id ->
                    "INSERT INTO dim VALUES ("
                        + id
                        + ","
                        + number(random)
                        + ","
                        + word(random)
                        + ","
                        + word(random)
                        + ");")
            .collect(joining()));
    Object[] values = new Object[1 + random.nextInt(40)];
    StringBuilder facts = new StringBuilder();
    for (int n = 0; n < values.length; n++) {
      String a = number(random);
      String b = word(random);
      facts.append("INSERT INTO facts VALUES (" + n + "," + a + "," + b + ");");
      values[n] =
          value(
              random,
              "{'n':"
                  + n
                  + ",'a':"
                  + (a.equals("null") || random.nextBoolean() ? a : "'" + a + "0'")
                  + ",'b':"
                  + b
                  + "}");
    }
    db.execute(facts.toString());
    List<Object> expected =
        sqlJoin(matches, inner, "d.a = r.a" + (composite ? " AND d.b = r.b" : ""));

    try {
      for (String cache : CACHES) {
        for (boolean inStage : matches.equals("each") ? List.of(true) : List.of(true, false)) {
          Function<List<SinkRecord>, List<String>> lookup =
              Lookups.open(
                  db,
                  inStage,
                  cache,
                  random.nextBoolean() ? "table=dim" : "query=SELECT * FROM dim;order.by=id",
                  composite ? "on=a=a, b=b" : "on=a=a",
                  "select=id, v",
                  "into=j",
                  "multiple.matches=" + matches,
                  "on.filtered=drop",
                  "join.type=" + (inner ? "inner" : "left"));
          for (int pass = 0; pass < 2; pass++) {
            assertThat(lookup.apply(Lookups.records(values)))
                .extracting(JoinEquivalenceTest::joinedPart)
                .as(cache)
                .isEqualTo(expected);
          }
        }
      }
    } finally {
      db.closePlugins();
    }
  }

  private List<Object> sqlJoin(String matches, boolean inner, String condition) {
    return db
        .rows(
            "SELECT jsonb_build_object('n', n, 'j', coalesce(j, "
                + (matches.equals("array") ? "'[]'" : "null")
                + ")) FROM facts r "
                + (inner ? "" : "LEFT ")
                + "JOIN LATERAL ("
                + MATCHES.get(matches).formatted(condition)
                + ") m ON true ORDER BY n, m.id")
        .stream()
        .map(row -> joinedPart(row.contains("\"bad\"") ? "bad: several rows" : row))
        .toList();
  }

  private static Object joinedPart(String outcome) {
    if (outcome.startsWith("bad: several rows")) {
      return "bad";
    }
    Map<?, ?> value = (Map<?, ?>) Data.of(outcome).value();
    Map<?, ?> row = value.containsKey("after") ? (Map<?, ?>) value.get("after") : value;
    return Arrays.asList(row.get("n"), row.get("j"));
  }

  /** A map, a Struct or a change event. */
  private static Object value(Random random, String row) {
    return switch (random.nextInt(3)) {
      case 0 -> row;
      case 1 -> "{'op':'u','before':null,'after':" + row + "}";
      default ->
          Data.struct(
              "n:int32 a:" + (row.contains("'a':'") ? "string" : "double") + " b:string", row);
    };
  }

  private static String number(Random random) {
    return random.nextInt(8) == 0 ? "null" : Double.toString(random.nextInt(8) / 2.0);
  }

  private static String word(Random random) {
    return List.of("null", "''", "'x'", "'X'", "'x '", "'NULL'", "'{é,}'").get(random.nextInt(7));
  }
}
