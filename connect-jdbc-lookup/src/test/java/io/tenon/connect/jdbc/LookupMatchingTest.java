package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.Data;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which rows a key finds, as a transform and as a stage. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class LookupMatchingTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Parameter private boolean inStage;

  @BeforeEach
  void createPhones() {
    db.execute(
        "CREATE TABLE phones (id int PRIMARY KEY, c int, n text); INSERT INTO phones VALUES (2, 1,"
            + " 'b'), (1, 1, 'a'), (3, 2, 'c')");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          multiple.matches=first                       | {'c':1,'n':'a'}                   | {'c':9,'n':null}
          multiple.matches=FIRST;order.by= N desc , id | {'c':1,'n':'b'}                   | {'c':9,'n':null}
          multiple.matches=array;into=p                | {'c':1,'p':[{'n':'a'},{'n':'b'}]} | {'c':9,'p':[]}
          """)
  void severalRowsAreTakenInOrder(String settings, String several, String none) {
    assertThat(join(settings, "{'c':1}", "{'c':9}")).containsExactly(several, none);
    assertThat(join(settings, Data.struct("c:int32", "{'c':1}"), Data.struct("c:int32", "{'c':9}")))
        .containsExactly(several, none);
  }

  @Test
  void eachRowGivesARecordInAStageAlone() {
    if (inStage) {
      assertThat(join("multiple.matches=each", "{'op':'c','after':{'c':1}}", "{'c':2}"))
          .containsExactly(
              "{'op':'c','after':{'c':1,'n':'a'}}",
              "{'op':'c','after':{'c':1,'n':'b'}}",
              "{'c':2,'n':'c'}");
    } else {
      assertThatThrownBy(() -> join("multiple.matches=each"))
          .isInstanceOf(ConfigException.class)
          .hasMessageContaining("stages");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lookup.cache=none", Lookups.PARTIAL, Lookups.FULL})
  void keyWithTooManyRowsIsABadRecordAndItsNeighboursAreNot(String cache) {
    db.execute(
        "INSERT INTO phones SELECT i, CASE WHEN i < 6100 THEN 5 WHEN i < 12100 THEN 6 ELSE 7 END,"
            + " 'x' FROM generate_series(100, 22200) i");

    assertThat(
            join(
                cache + ";multiple.matches=array;into=p",
                "{'c':5}",
                "{'c':6}",
                "{'c':7}",
                "{'c':2}"))
        .extracting(
            outcome ->
                outcome.startsWith("bad")
                    ? outcome.substring(0, 46)
                    : outcome.split("'n'").length - 1)
        .containsExactly(6000, 6000, "bad: the join key matches more than 10000 rows", 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int               | 42                     | 42.0                        | 42.5                   | true
          bigint            | 42                     | ' 42'                       | 1e30                   | true
          numeric(6,2)      | 1.50                   | 1.5                         | 1.504                  | true
          text              | 42                     | 42                          | '42 '                  | true
          text              | a,{}\\b                | 'a,{}\\\\b'                 | 'NULL'                 | true
          char(4)           | ab                     | 'ab '                       | 'abcde'                | true
          boolean           | true                   | 'Yes'                       | 0                      | true
          bytea             | \\x00ff                | 'AP8='                      | 'AP4='                 | true
          date              | 2024-03-01             | 19783                       | '2024-03-02'           | true
          time              | 10:00:00.5             | '10:00:00.500'              | '10:00'                | true
          timestamp         | 2024-03-01 10:00       | '2024-03-01T10:00:00'       | 0                      | true
          timestamptz       | 2024-03-01 10:00+00    | '2024-03-01T12:00:00+02:00' | 0                      | true
          uuid              | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | 'A0EEBC999C0B4EF8BB6D6BB9BD380A11' | 'b0eebc999c0b4ef8bb6d6bb9bd380a11' | true
          size              | big                    | 'big'                       | 'small'                | true
          real              | 0.1                    | 0.1                         | 0.2                    | false
          citext            | Acme                   | 'ACME'                      | 'Apex'                 | false
          text COLLATE fold | Acme                   | 'ACME'                      | 'Apex'                 | false
          interval          | 1 day                  | '24 hours'                  | '1 hour'               | false
          int[]             | {1,2}                  | [1,2]                       | [2,1]                  | false
          """)
  void keysCompareAsTheDatabaseComparesThem(
      String type, String stored, String equal, String other, boolean inMemory) {
    db.execute(
        "CREATE EXTENSION citext; CREATE COLLATION fold (provider = icu, locale ="
            + " 'und-u-ks-level2', deterministic = false);CREATE TYPE sizes AS ENUM ('small',"
            + " 'big'); CREATE DOMAIN size AS sizes;CREATE TABLE keyed (c "
            + type
            + ", n text); INSERT INTO keyed VALUES ('"
            + stored
            + "', 'found'), (null, 'never')");

    for (String source : List.of("table=keyed", "table=;query=TABLE keyed")) {
      for (String cache : List.of("lookup.cache=none", Lookups.FULL)) {
        Supplier<List<String>> joined =
            () -> join(source + ";" + cache, "{'c':" + other + "}", "{'c':" + equal + "}");
        if (inMemory || !cache.equals(Lookups.FULL)) {
          assertThat(joined.get())
              .extracting(outcome -> outcome.replaceFirst(".*'n':", ""))
              .containsExactly("null}", "'found'}");
        } else {
          assertThatThrownBy(joined::get)
              .isInstanceOf(Error.class)
              .hasMessageContaining("use PARTIAL");
        }
      }
    }
  }

  @Test
  void keyThatTheServerRefusesIsRejectedAlone() {
    db.execute("CREATE TABLE hosts AS SELECT '192.0.2.1'::inet c, 'a' n");

    assertThat(
            join(
                "table=hosts;" + Lookups.PARTIAL,
                "{'c':'192.0.2.1'}",
                "{'c':'x'}",
                null,
                "{'c':'y'}",
                "{'c':'192.0.2.1/32'}"))
        .extracting(outcome -> outcome.replaceFirst("is no value.*", ""))
        .containsExactly(
            "{'c':'192.0.2.1','n':'a'}",
            "bad: the join key ",
            "null",
            "bad: the join key ",
            "{'c':'192.0.2.1/32','n':'a'}");
  }

  @Test
  void queryIsJoinedAsATableIs() {
    String query =
        "table=;query=SELECT c, count(*) AS n FROM phones WHERE '{\"a\":1}'::jsonb ?? 'a' GROUP BY"
            + " c -- per customer";

    assertThat(join(query, "{'c':1}", "{'c':2}", "{'c':3}"))
        .containsExactly("{'c':1,'n':2}", "{'c':2,'n':1}", "{'c':3,'n':null}");
    assertThat(
            join(
                "table=;query=SELECT * FROM phones ORDER BY n DESC; ;multiple.matches=first",
                "{'c':1}",
                "{'c':2}"))
        .startsWith("{'c':1,'n':'b'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT c, n FROM absent               | does not exist
          SELECT c, n FROM phones WHERE id = ?  | takes no parameters
          SELECT c, n, id AS n FROM phones      | two columns "n"
          SELECT c, n, 'x'::int FROM phones     | invalid input
          SELECT c, n::int AS n FROM phones     | cannot read the query
          DELETE FROM phones RETURNING c, n     | syntax error
          """)
  void faultOfAQueryIsNoRecords(String query, String problem) {
    assertThatThrownBy(() -> join("table=;query=" + query, "{'c':1}", "{'c':2}"))
        .isInstanceOf(Error.class)
        .hasMessageContaining(problem);
  }

  private List<String> join(String settings, Object... values) {
    return Lookups.open(db, inStage, "table=phones", "on=c=c", "select=n", settings)
        .apply(Lookups.records(values));
  }
}
