package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Joins of tables, by their own keys and by foreign keys. */
class TableJoinsTest {
  private static final String SOURCES =
      """
      CREATE TABLE orders (id BIGINT PRIMARY KEY, customer_id INT, total INT) WITH (FORMAT='JSON');
      CREATE TABLE customers (id BIGINT PRIMARY KEY, name STRING, country STRING) WITH (FORMAT='JSON');
      """;
  private static final String WIDE =
      "CREATE TABLE wide AS SELECT o.id AS id, total, country FROM orders o JOIN customers c ON"
          + " o.customer_id = c.id;";

  @Test
  void resultsFollowACustomerWhoMovesOrIsDeleted() {
    LocalScript script =
        new LocalScript(
                3,
                SOURCES
                    + WIDE
                    + "CREATE TABLE revenue AS SELECT country, SUM(total) AS total, MAX(total) AS"
                    + " largest FROM wide GROUP BY country")
            .send(
                "orders",
                "1 => {'customer_id':7,'total':5}",
                "2 => {'customer_id':7,'total':9}",
                "3 => {'customer_id':8,'total':1}")
            .send("customers", "7 => {'country':'DE'}", "8 => {'country':'DE'}")
            .restart()
            .send("customers", "7 => {'country':'FR'}");
    assertThat(script.table("revenue"))
        .containsExactly("'DE' => {'total':1,'largest':1}", "'FR' => {'total':14,'largest':9}");

    script.send("customers", "7 => -");

    assertThat(script.table("wide")).containsExactly("3 => {'total':1,'country':'DE'}");
    assertThat(script.table("revenue")).containsExactly("'DE' => {'total':1,'largest':1}");
  }

  @Test
  void rowThatChangesItsForeignKeyIsNeverDeletedOnTheWay() {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      LocalScript script = new LocalScript(4, SOURCES + WIDE, "emit.interval.ms=0");
      IntStream.range(0, 9)
          .forEach(id -> script.send("customers", id + " => {'country':'" + id + "'}"));
      IntStream.range(0, 9)
          .forEach(id -> script.append("orders", "1 => {'customer_id':" + id + "}"));
      do {
        script.engine.commit();
      } while (script.engine.step(random::nextInt));

      assertThat(script.records("wide"))
          .doesNotContain("1 => -")
          .endsWith("1 => {'total':null,'country':'8'}");
    }
  }

  @Test
  void leftJoinPadsARowWhoseForeignKeyIsNullOrUnmatchedAndSidesMayBeSwapped() {
    LocalScript script =
        new LocalScript(
                2,
                SOURCES
                    + "CREATE TABLE r AS SELECT o.id, name FROM customers c RIGHT JOIN orders o ON"
                    + " c.id = customer_id AND total > 0")
            .send("customers", "7 => {'name':'a'}")
            .send(
                "orders",
                "1 => {'customer_id':7,'total':1}",
                "2 => {'customer_id':7,'total':0}",
                "3 => {'customer_id':7,'total':1}",
                "3 => {}");

    assertThat(script.table("r"))
        .containsExactly("1 => {'name':'a'}", "2 => {'name':null}", "3 => {'name':null}");
  }

  @Test
  void starOverAForeignKeyJoinHasEachColumnOnce() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE TABLE r AS SELECT * FROM orders o JOIN customers c ON o.customer_id ="
                    + " c.id")
            .send("customers", "7 => {'name':'a'}")
            .send("orders", "1 => {'customer_id':7}");

    assertThat(script.table("r"))
        .containsExactly(
            "1 => {'o_customer_id':7,'o_total':null,'c_id':7,'c_name':'a','c_country':null}");
  }

  @Test
  void fullJoinOfTablesKeepsEitherSide() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE TABLE r AS SELECT COALESCE(o.id, c.id) AS id, total, name FROM orders"
                    + " o FULL OUTER JOIN customers c ON o.id = c.id")
            .send("orders", "1 => {'total':5}")
            .send("customers", "1 => {'name':'a'}")
            .send("orders", "1 => -")
            .send("customers", "1 => -");

    assertThat(script.records("r"))
        .containsExactly(
            "1 => {'total':5,'name':null}",
            "1 => {'total':5,'name':'a'}",
            "1 => {'total':null,'name':'a'}",
            "1 => -");
  }

  @Test
  void foreignKeysOfSeveralColumnsAndOfExpressionsChain() {
    LocalScript script =
        new LocalScript(
                2,
                SOURCES
                    + """
                    CREATE TABLE taxes (country STRING PRIMARY KEY, band INT PRIMARY KEY, rate INT) WITH (FORMAT='JSON');
                    CREATE TABLE r AS SELECT o.id, rate FROM orders o JOIN customers c ON customer_id = c.id
                      LEFT JOIN taxes t ON t.band = total / 100 AND UCASE(c.country) = t.country;
                    """)
            .send("orders", "1 => {'customer_id':7,'total':150}")
            .send(
                "taxes",
                "{'country':'DE','band':1} => {'rate':19}",
                "{'band':1,'country':'FR'} => {'rate':20}")
            .send("customers", "7 => {'country':'de'}", "7 => {'country':'fr'}")
            .send("taxes", "{'band':1,'country':'FR'} => -");

    assertThat(script.records("r"))
        .containsExactly("1 => {'rate':19}", "1 => {'rate':20}", "1 => {'rate':null}");
  }

  @Test
  void hotKeyIsChangedInSlicesThatSurviveACrash() {
    LocalScript script =
        new LocalScript(
            SOURCES
                + WIDE
                + "CREATE TABLE r AS SELECT country, COUNT(*) AS n FROM wide GROUP BY country");
    IntStream.range(0, 12_000).forEach(id -> script.append("orders", id + " => {'customer_id':7}"));
    script.send("customers", "7 => {'country':'DE'}").append("customers", "7 => {'country':'FR'}");

    int sent = script.engine.records("wide.rekey-repartition").size();
    int commitsWithResults = 0;
    while (script.engine.step(count -> 0)) {
      script.engine.commit();
      script.restart();
      int now = script.engine.records("wide.rekey-repartition").size();
      commitsWithResults += now > sent ? 1 : 0;
      sent = now;
    }

    assertThat(commitsWithResults).isGreaterThanOrEqualTo(3);
    assertThat(script.table("r")).containsExactly("'FR' => {'n':12000}");
  }

  @Test
  void stateTtlForgetsTheRowsOfTheFirstTable() {
    LocalScript script =
        new LocalScript(SOURCES + WIDE.replace("wide AS", "wide WITH (STATE_TTL='1 day') AS"))
            .send("customers", "7 => {'country':'DE'}")
            .send("orders", "1 => {'customer_id':7}")
            .pause(Duration.ofDays(2))
            .send("orders", "2 => {'customer_id':7}");

    assertThat(script.table("wide")).containsExactly("2 => {'total':null,'country':'DE'}");
  }
}
