package io.tenon.connect.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.Data;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What each column arrives as. */
class SourceTypesTest {
  private static final String POSTGRES =
      """
      int2 | -32768 | INT16 -32768
      int8 | 9223372036854775807 | INT64 9223372036854775807
      real | 0.1 | FLOAT32 0.1
      float8 | 'NaN' | FLOAT64 'NaN'
      bool | true | BOOLEAN true
      numeric(30,2) | 1234567890123456789012345678.9 | Decimal 1234567890123456789012345678.90
      numeric | 1.000000000000000000001 | STRING '1.000000000000000000001'
      money | 12.5 | STRING '$12.50'
      char(3) | 'é' | STRING 'é  '
      bytea | '\\x00ff' | BYTES 'AP8='
      date | '1000-01-01' | Date -354285
      time | '10:00:00.123456' | MicroTime 36000123456
      timetz | '10:00+02' | STRING '10:00:00+02'
      timestamp | '2024-03-01 10:00:00.123456' | MicroTimestamp 1709287200123456
      timestamptz | '2024-03-01 10:00:00.123456+02' | ZonedTimestamp '2024-03-01T08:00:00.123456Z'
      interval | '1 mon 2 days' | STRING '1 mon 2 days'
      uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | Uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
      jsonb | '[1.10]' | STRING '[1.10]'
      mood | 'up' | STRING 'up'
      bit(10) | B'1000000001' | STRING '1000000001'
      int4range | '[1,3]' | STRING '[1,4)'
      point | '(1.5,2)' | STRING '(1.5,2)'
      text[] | '{x,NULL}' | ARRAY ['x',null]
      mood[] | '{up}' | ARRAY ['up']
      numeric(4,1)[] | '{1.5}' | ARRAY [1.5]
      int[][] | '{{1},{2}}' | STRING '{{1},{2}}'
      """;
  private static final String MYSQL =
      """
      tinyint unsigned | 255 | INT16 255
      tinyint(1) | 2 | INT8 2
      int unsigned | 4294967295 | INT64 4294967295
      bigint unsigned | 18446744073709551615 | Decimal 18446744073709551615
      decimal(10,2) | 1.5 | Decimal 1.50
      float | 16777216 | FLOAT32 1.6777216E7
      bit(64) | x'ffffffffffffffff' | Decimal 18446744073709551615
      year | 2024 | INT16 2024
      time(6) | '-838:59:58.5' | MicroTime -3020398500000
      date | '1000-01-01' | Date -354285
      datetime(6) | '2024-03-01 10:00:00.123456' | MicroTimestamp 1709287200123456
      timestamp(6) NULL | '2024-03-01 10:00:00.123456' | ZonedTimestamp '2024-03-01T10:00:00.123456Z'
      enum('a','b') | 'b' | STRING 'b'
      set('a','b') | 'b,a' | STRING 'a,b'
      json | '[1]' | STRING '[1]'
      varbinary(2) | x'00ff' | BYTES 'AP8='
      point | POINT(1, 2) | BYTES 'AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA=='
      """;

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void everyTypeOfPostgresArrivesWithItsExactValue() {
    db.execute("CREATE TYPE mood AS ENUM ('up')");
    check(db, POSTGRES);
  }

  /** A value of 17 MB in the same row makes the page spill to its file. */
  @Test
  void everyTypeOfPostgresSurvivesASpilledPage() {
    db.execute("CREATE TYPE mood AS ENUM ('up')");
    String wide = "text | repeat('x', 17000000) | STRING '" + "x".repeat(17_000_000) + "'";
    check(db, POSTGRES + wide, "poll.interval.ms=600000");
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
  void everyTypeOfMySqlArrivesWithItsExactValue(Engine engine) {
    TestDatabase mySql = new TestDatabase(engine);
    mySql.reset();
    db.closeLater(mySql::closePlugins);
    check(mySql, MYSQL);
  }

  @ParameterizedTest
  @CsvSource({
    "numeric.mapping=none, Decimal 7, Decimal 1.50, Decimal 2.5",
    "numeric.precision.mapping=true, INT16 7, Decimal 1.50, Decimal 2.5",
    "numeric.mapping=BEST_FIT, INT16 7, FLOAT64 1.5, Decimal 2.5",
    "numeric.mapping=best_fit_eager_double, INT16 7, FLOAT64 1.5, FLOAT64 2.5"
  })
  void numericMappingLeavesANumberWithNoScaleExact(
      String option, String whole, String small, String large) {
    check(
        db,
        "numeric(4) | 7 | %s\nnumeric(6,2) | 1.5 | %s\nnumeric(20,1) | 2.5 | %s\nnumeric | 300.25 | STRING '300.25'"
            .formatted(whole, small, large),
        option);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "connect_logical, Timestamp 1709283600123",
        "micros_long, INT64 1709283600123456",
        "nanos_string, STRING '1709283600123456000'",
        "micros_iso_datetime_string, STRING '2024-03-01T10:00:00.123456'"
      })
  void timestampTakesTheFormThatIsAskedFor(String form, String expected) {
    check(
        db,
        "timestamp | '2024-03-01 10:00:00.123456' | " + expected,
        "timestamp.granularity=" + form,
        "db.timezone=Europe/Paris");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "connect_logical, Timestamp 9223372036825200000",
        "nanos_long, INT64 9223372036825200000",
        "micros_iso_datetime_string, STRING 'infinity'"
      })
  void infinityHasAValueInEveryForm(String form, String expected) {
    check(db, "timestamp | 'infinity' | " + expected, "timestamp.granularity=" + form);
  }

  @Test
  void valueThatItsTypeCannotHoldFailsTheTaskAndNamesTheCure() {
    db.execute("CREATE TABLE t AS SELECT 'NaN'::numeric(4,1) AS odd");
    SourceRun source = db.source("mode=bulk;errors.tolerance=all;skip.failed.rows=true");

    assertThat(source.failure()).contains("column \"odd\" of public.t", "text.columns");
    assertThat(source.restart("text.columns=ODD").values(1)).containsExactly("{'odd':'NaN'}");
  }

  /** Each line is a type, a literal, and what it becomes. A second row is all nulls. */
  private static void check(TestDatabase db, String table, String... options) {
    List<String[]> cases = table.lines().map(line -> line.split(" \\| ")).toList();
    db.execute(
        IntStream.range(0, cases.size())
            .mapToObj(i -> "c" + i + " " + cases.get(i)[0])
            .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")));
    db.execute(
        cases.stream()
            .map(each -> each[1])
            .collect(
                joining(", ", "INSERT INTO t VALUES (1, ", "); INSERT INTO t (id) VALUES (2)")));

    List<SourceRecord> rows =
        db.source(Stream.concat(Stream.of("mode=bulk"), Stream.of(options)).toArray(String[]::new))
            .take(2);

    Struct row = (Struct) rows.get(0).value();
    List<Field> fields = row.schema().fields().subList(1, cases.size() + 1);
    assertThat(fields)
        .extracting(field -> kind(field.schema()) + " " + Data.json(field.schema(), row.get(field)))
        .containsExactlyElementsOf(cases.stream().map(each -> each[2]).toList());
    assertThat(fields).extracting(((Struct) rows.get(1).value())::get).containsOnlyNulls();
  }

  private static String kind(Schema schema) {
    // MariaDB's JSON is plain text, and MySQL's is marked.
    return schema.name() == null || schema.name().endsWith("Json")
        ? schema.type().name()
        : schema.name().replaceFirst(".*\\.", "");
  }
}
