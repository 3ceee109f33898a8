package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each value, by each way of sending it, must become what the server makes of a literal. */
class SinkTypesTest {
  private static final int BULK = 70;
  private static final String TYPES =
      """
      CREATE EXTENSION ltree; CREATE EXTENSION hstore;
      CREATE TYPE mood AS ENUM ('up', 'down'); CREATE TYPE pair AS (a int, b text);
      CREATE DOMAIN code AS varchar(3) CHECK (VALUE <> 'bad'); CREATE DOMAIN feeling AS mood;
      CREATE DOMAIN price AS numeric(6,2); CREATE DOMAIN prices AS price[];
      """;

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          smallint         | -32768                              | -32768
          int              | ' 42 '                              | 42
          int              | 7.0                                 | 7
          bigint           | '9223372036854775807'               | 9223372036854775807
          real             | 0.1                                 | 0.1
          float8           | 12                                  | 12
          float8           | '-Infinity'                         | -Infinity
          numeric          | '-12345678901234567890.000012340'   | -12345678901234567890.000012340
          numeric          | 0.00001                             | 0.000010
          numeric          | '1E+9'                              | 1000000000
          numeric          | '0.00'                              | 0.00
          numeric          | 'NaN'                               | NaN
          numeric          | {'scale':2,'value':'B8Y='}          | 19.90
          numeric(5,2)     | '-1.0100'                           | -1.01
          price            | 0.30000000000000004                 | 0.3
          boolean          | 'Yes'                               | true
          boolean          | 0                                   | false
          text             | 'æ😀\\t\\\\N'                         | `æ😀\t\\N`
          text             | 12.5                                | 12.5
          text             | 12345678.5                          | 12345678.5
          text             | 0.00001                             | 0.00001
          timestamptz      | '2024-03-01T10:00[Asia/Tokyo]'      | 2024-03-01 01:00Z
          text             | {'a':[1,null]}                      | {"a":[1,null]}
          varchar(2)       | '😀😀'                                | 😀😀
          char(3)          | 'ab   '                             | ab
          uuid             | '3F2504E0-4F89-11D3-9A0C-0305E82C3301' | 3f2504e0-4f89-11d3-9a0c-0305e82c3301
          json             | '{\\'b\\': 1,  \\'a\\': 2}'             | {"b": 1,  "a": 2}
          jsonb            | {'k':[1,2],'t':true}                | {"k":[1,2],"t":true}
          jsonb            | 5                                   | 5
          bytea            | 'AAH/'                              | \\x0001ff
          date             | '2024/3/1'                          | 2024-03-01
          date             | '1 March 2024'                      | 2024-03-01
          date             | 19783                               | 2024-03-01
          date             | '20240301'                          | 2024-03-01
          date             | '1500-02-28T00:00:00+09:00'         | 1500-02-28
          date             | 'infinity'                          | infinity
          time             | '24:00'                             | 24:00
          time             | 3600001                             | 01:00:00.001
          time(1)          | '1:02:03.25 pm'                     | 13:02:03.25
          timetz           | '10:00:00+02:00'                    | 10:00:00+02
          timestamp        | '2024-03-01 10:00:00.1234567'       | 2024-03-01 10:00:00.1234567
          timestamp        | '2024-03-01T12:00:00+0200'          | 2024-03-01 10:00
          timestamp        | '9999-12-31T23:59:59.9999999'       | 9999-12-31 23:59:59.9999999
          timestamp(0)     | '1999-12-31T23:59:58.5'             | 1999-12-31 23:59:58.5
          timestamptz      | '2024-03-01T10:00:00Z'              | 2024-03-01 10:00Z
          timestamptz      | '2024-03-01 10:00'                  | 2024-03-01 10:00Z
          timestamptz      | -1                                  | 1969-12-31 23:59:59.999Z
          timestamptz      | '1709287200000'                     | 2024-03-01 10:00Z
          timestamptz      | '-infinity'                         | -infinity
          interval         | 'P1Y2DT3H'                          | 1 year 2 days 3 hours
          interval         | 1500                                | 1.5 seconds
          mood             | 'up'                                | up
          feeling          | 'down'                              | down
          code             | 'abc'                               | abc
          inet             | '192.0.2.1'                         | 192.0.2.1
          ltree            | 'a.b'                               | a.b
          hstore           | {'a':'x\\'y','b':null}               | "a"=>"x\\"y",b=>NULL
          pair             | '(1,one)'                           | (1,one)
          int4range        | '[1,5]'                             | [1,6)
          point            | {'x':1.5,'y':2}                     | (1.5,2)
          bit(3)           | '101'                               | 101
          xml              | '<a/>'                              | <a/>
          int[]            | [1,'2',null]                        | {1,2,NULL}
          int[]            | [[1,2],[3,4]]                       | {{1,2},{3,4}}
          int[]            | '[1, 2]'                            | {1,2}
          int[]            | '{1,2}'                             | {1,2}
          int[]            | []                                  | {}
          text[]           | ['a,b','NULL','\\'\\\\','']             | {"a,b","NULL","\\"\\\\",""}
          mood[]           | ['up']                              | {up}
          prices           | [1.01]                              | {1.01}
          bytea[]          | ['AQ==']                            | {"\\\\x01"}
          jsonb[]          | [{'a':1},[2]]                       | {"{\\"a\\":1}","[2]"}
          timestamptz[]    | [0]                                 | {1970-01-01 00:00Z}
          """)
  void schemalessValue(String type, String json, String literal) {
    assertStored(type, "{'v':" + json + "}", literal);
  }

  @ParameterizedTest
  @MethodSource
  void valueWithSchema(String type, SchemaBuilder schema, Object value, String literal) {
    Schema row = SchemaBuilder.struct().field("v", schema.build()).build();
    assertStored(type, new Struct(row).put("v", value), literal);
  }

  static Stream<Arguments> valueWithSchema() {
    Schema nested =
        SchemaBuilder.struct()
            .field("at", Timestamp.SCHEMA)
            .field("sum", Decimal.schema(2))
            .field("b", Schema.BYTES_SCHEMA)
            .build();
    return Stream.of(
        arguments("bigint", SchemaBuilder.int8(), (byte) -3, "-3"),
        arguments("float8", SchemaBuilder.float32(), 0.1f, "0.1"),
        arguments("real", SchemaBuilder.float32(), Float.NaN, "NaN"),
        arguments("numeric", Decimal.builder(2), new BigDecimal("19.90"), "19.90"),
        arguments("text", Decimal.builder(8), new BigDecimal("0.00000001"), "0.00000001"),
        arguments(
            "bytea", SchemaBuilder.bytes(), ByteBuffer.wrap(new byte[] {9, 1, 2}, 1, 2), "\\x0102"),
        arguments("bytea", SchemaBuilder.bytes(), new byte[70_000], "\\x" + "00".repeat(70_000)),
        arguments(
            "date",
            org.apache.kafka.connect.data.Date.builder(),
            new Date(-86_400_000L),
            "1969-12-31"),
        arguments("int", org.apache.kafka.connect.data.Date.builder(), new Date(86_400_000L), "1"),
        arguments("time", Time.builder(), new Date(1_500), "00:00:01.5"),
        arguments(
            "timestamp", Timestamp.builder(), new Date(1709287200123L), "2024-03-01 10:00:00.123"),
        arguments("bigint", Timestamp.builder(), new Date(5), "5"),
        arguments("date", SchemaBuilder.int32().name("io.debezium.time.Date"), 19783, "2024-03-01"),
        arguments(
            "date",
            SchemaBuilder.string().name("io.debezium.time.IsoDate"),
            "2024-03-01Z",
            "2024-03-01"),
        arguments(
            "time",
            SchemaBuilder.int64().name("io.debezium.time.MicroTime"),
            86_400_000_000L,
            "24:00"),
        arguments(
            "timestamp",
            SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp"),
            1709287200123456L,
            "2024-03-01 10:00:00.123456"),
        arguments(
            "timestamptz",
            SchemaBuilder.int64().name("io.debezium.time.NanoTimestamp"),
            1709287200123456789L,
            "2024-03-01 10:00:00.123456789Z"),
        arguments(
            "text",
            SchemaBuilder.int64().name("io.debezium.time.Timestamp"),
            0L,
            "1970-01-01T00:00:00"),
        arguments(
            "interval",
            SchemaBuilder.int64().name("io.debezium.time.MicroDuration"),
            -90_000_001L,
            "-90.000001 seconds"),
        arguments(
            "date[]",
            SchemaBuilder.array(SchemaBuilder.int32().name("io.debezium.time.Date").build()),
            List.of(1),
            "{1970-01-02}"),
        arguments(
            "jsonb",
            SchemaBuilder.map(Schema.INT32_SCHEMA, nested),
            Map.of(
                1,
                new Struct(nested)
                    .put("at", new Date(0))
                    .put("sum", new BigDecimal("1.50"))
                    .put("b", new byte[] {1})),
            "{\"1\":{\"at\":\"1970-01-01T00:00:00Z\",\"sum\":1.50,\"b\":\"AQ==\"}}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          smallint     | 32768                  | outside -32768 to 32767
          int          | 1.5                    | fraction
          bigint       | '1e999999999'          | digits
          real         | 1e39                   | too large
          numeric(4,2) | 100                    | more than 2 digits
          numeric(5,2) | '-1.005'               | decimal.rounding
          prices       | [1.005]                | decimal.rounding
          timestamp    | 1709287200             | epoch.unit=v:seconds
          numeric      | '1,234'                | ambiguous
          numeric      | 'B8Y='                 | decimal.handling.mode
          varchar(3)   | 'abc '                 | longer than 3
          varchar(3)[] | '{toolong}'            | too long
          code         | 'bad'                  | code_check
          name         | 'a123456789b123456789c123456789d123456789e123456789f123456789g123' | longer than 63
          text         | 'a\\u0000'              | NUL
          text         | '\\ud800'               | surrogate
          jsonb        | '{broken'              | json
          jsonb        | {'a':'\\u0000'}         | Unicode
          uuid         | '1-2-3-4-5'            | expected a UUID
          bytea        | 'not base64!'          | base64
          boolean      | 2                      | true, false
          date         | '01/02/2024'           | ambiguous
          date         | '2023-02-29'           | no such date
          date         | '2024-03-01T10:00:00Z' | time of day
          timestamp    | 1709287200123456       | epoch.unit
          timestamp    | '20240301'             | could be a date
          time         | '10:00+02:00'          | offset
          mood         | 'flat'                 | column "v"
          inet         | 'nowhere'              | column "v"
          ltree        | 'a..b'                 | column "v"
          tsquery      | 'a & & b'              | column "v"
          hstore       | 'a=>'                  | column "v"
          bit(3)       | '1010'                 | length
          int[]        | [[1],[2,3]]            | array
          int[]        | 5                      | expected an array
          """)
  void valueThatWouldChangeIsABadRecordAndItsNeighboursLand(
      String type, String json, String cause) {
    db.execute(TYPES + "CREATE TABLE t (id int PRIMARY KEY, v " + type + ")");
    SinkRun sink = db.upsertSink();
    IntStream.range(0, BULK).forEach(id -> sink.add(id, "{'v':" + (id == 5 ? json : "null") + "}"));
    sink.flush();
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .startsWith("t-0@5: ")
        .contains("public.t", cause);
    assertThat(db.rows("SELECT id FROM t")).hasSize(BULK - 1).doesNotContain("5");
    assertThat(sink.metric("retries")).isZero();
  }

  @Test
  void plainJsonIsLedByTheTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, at timestamptz, tags jsonb)");
    db.upsertSink("pk.mode=record_value")
        .add(null, "{'id':1,'at':'2024-03-01T10:00:00Z','tags':{'k':[1,2]}}")
        .flush();
    assertThat(db.rows("SELECT id, at::text, tags FROM t"))
        .containsExactly("1|2024-03-01 10:00:00+00|{\"k\": [1, 2]}");
  }

  @ParameterizedTest
  @CsvSource({"europe/oslo", "+01:00"})
  void zoneAndEpochUnitComeFromTheOptionsEvenInTheServer(String zone) {
    db.execute("CREATE TABLE t (local timestamp, zoned timestamptz, span tstzrange)");
    db.sink("db.timezone=" + zone, "epoch.unit=MICROSECONDS")
        .add(
            null,
            "{'local':1709287200000001,'zoned':'2024-03-01 11:00','span':'[2024-03-01 11:00,)'}")
        .flush();
    assertThat(db.rows("SELECT local::text, zoned::text, lower(span)::text FROM t"))
        .containsExactly(
            "2024-03-01 11:00:00.000001|2024-03-01 10:00:00+00|2024-03-01 10:00:00+00");
  }

  @Property(tries = 1, seed = "7")
  void anyDecimalSurvivesTheBinaryForm(@ForAll("decimals") List<BigDecimal> numbers) {
    db.reset();
    db.execute("CREATE TABLE t (id serial, v numeric)");
    SinkRun sink = db.sink();
    numbers.forEach(number -> sink.add(null, Map.of("v", number)));
    sink.flush();
    db.closePlugins();
    assertThat(db.rows("SELECT v::text FROM t ORDER BY id"))
        .isEqualTo(numbers.stream().map(BigDecimal::toPlainString).toList());
  }

  @Provide
  Arbitrary<List<BigDecimal>> decimals() {
    return Arbitraries.randomValue(
            random ->
                new BigDecimal(
                    new BigInteger(random.nextInt(150), random).subtract(BigInteger.valueOf(50)),
                    random.nextInt(60) - 15))
        .filter(number -> number.signum() != 0)
        .list()
        .ofSize(3000);
  }

  /** As parameters, by COPY into the table, and through a staging table by each statement. */
  private void assertStored(String type, Object value, String literal) {
    db.execute(
        TYPES
            + "CREATE TABLE t (id int PRIMARY KEY, v %1$s); CREATE TABLE expected (v %1$s)"
                .formatted(type));
    db.execute("INSERT INTO expected VALUES ($$" + literal + "$$)");
    db.execute(
        "CREATE TABLE ordered (id int PRIMARY KEY, v "
            + type
            + "); CREATE UNIQUE INDEX ON ordered ((-id))");
    SinkRun sink = db.upsertSink().add(-1, value).flush();
    for (String table : List.of("t", "t", "ordered", "ordered")) {
      IntStream.range(0, BULK).forEach(id -> sink.route(table, id, value));
      sink.flush();
      assertThat(sink.deadLetters()).isEmpty();
      assertThat(db.rows("SELECT DISTINCT v::text FROM " + table))
          .isEqualTo(db.rows("SELECT v::text FROM expected"));
    }
  }
}
