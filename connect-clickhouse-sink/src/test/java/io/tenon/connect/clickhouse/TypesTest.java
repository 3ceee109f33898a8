package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.EXACTLY_ONCE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each type takes and refuses, and what a column gets when a record gives it nothing. */
class TypesTest {
  /**
   * A type, a value in JSON, and what the server then shows or, after "!", the bad record's
   * message.
   */
  private static final String CASES =
      """
      Int8 ~ -128 ~ -128
      Int8 ~ 128 ~ !outside
      UInt8 ~ ' 200 ' ~ 200
      UInt8 ~ -1 ~ !outside
      UInt8 ~ true ~ 1
      Int16 ~ 3.0 ~ 3
      Int16 ~ 3.5 ~ !fraction
      UInt32 ~ 4294967296 ~ !outside
      UInt64 ~ '18446744073709551615' ~ 18446744073709551615
      UInt64 ~ '18446744073709551616' ~ !outside
      UInt64 ~ -1 ~ !outside
      Int128 ~ '-170141183460469231731687303715884105728' ~ -170141183460469231731687303715884105728
      Int128 ~ '170141183460469231731687303715884105728' ~ !outside
      Int256 ~ -5 ~ -5
      UInt256 ~ '1e77' ~ 100000000000000000000000000000000000000000000000000000000000000000000000000000
      UInt256 ~ '1e78' ~ !outside
      UInt256 ~ '0.5' ~ !fraction
      Float32 ~ 0.1 ~ 0.1
      Float32 ~ 1e60 ~ !too large
      Float64 ~ 'NaN' ~ nan
      Bool ~ 'Yes' ~ true
      Bool ~ 2 ~ !expected true
      Decimal(5, 2) ~ '-1.230' ~ -1.23
      Decimal(5, 2) ~ '-1.239' ~ !decimal.rounding
      Decimal(5, 2) ~ 1234567.89 ~ !more than 3 digits
      Decimal(5, 2) ~ 'NaN' ~ !finite
      String ~ 12.5 ~ 12.5
      String ~ {'a':[1]} ~ {"a":[1]}
      String ~ null ~ !Nullable
      FixedString(3) ~ 'é!' ~ é!
      FixedString(3) ~ 'éé' ~ !longer than 3 bytes
      UUID ~ '{F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6}' ~ f81d4fae-7dec-11d0-a765-00a0c91e6bf6
      UUID ~ 'f81d' ~ !UUID
      Enum8('a = b' = -3, 'it\\'s, (ok' = 2) ~ 'A = B' ~ a = b
      Enum8('a = b' = -3, 'it\\'s, (ok' = 2) ~ 2 ~ it's, (ok
      Enum8('a' = 1) ~ 1.0 ~ a
      Enum8('a' = 1) ~ 7 ~ !not among
      Enum16('1' = 300, 'x' = 1) ~ '1' ~ 1
      Date ~ '2149-06-06' ~ 2149-06-06
      Date ~ '2149-06-07' ~ !outside
      Date ~ '1960-01-01' ~ !outside
      Date ~ 20148 ~ 2025-03-01
      Date32 ~ '1900/1/1' ~ 1900-01-01
      Date32 ~ '9999-12-31' ~ 9999-12-31
      Date32 ~ '0001-01-01' ~ 0001-01-01
      Date32 ~ '+10000-01-01' ~ !outside
      Date32 ~ 'infinity' ~ !infinite
      DateTime ~ '2106-02-07 06:28:15.000' ~ 2106-02-07 06:28:15
      DateTime ~ '2106-02-07 06:28:15.9' ~ !time.rounding=down
      DateTime ~ '2106-02-07 06:28:16' ~ !not between
      DateTime ~ 1740823200000 ~ 2025-03-01 10:00:00
      DateTime('Asia/Tokyo') ~ '2025-03-01 10:00:00' ~ 2025-03-01 10:00:00
      DateTime('Asia/Tokyo') ~ '2025-03-01T10:00:00Z' ~ 2025-03-01 19:00:00
      DateTime64(3) ~ '1969-12-31T23:59:59.999Z' ~ 1969-12-31 23:59:59.999
      DateTime64(3) ~ '1969-12-31T23:59:59.9999Z' ~ !time.rounding=down
      DateTime64(3) ~ '9999-12-31 23:59:59.999' ~ 9999-12-31 23:59:59.999
      DateTime64(3) ~ '0001-01-01' ~ 0001-01-01 00:00:00.000
      DateTime64(3) ~ '-infinity' ~ !infinite
      DateTime64(0, 'America/New_York') ~ '9999-12-31 23:59:59' ~ 9999-12-31 23:59:59
      DateTime64(0, 'Asia/Tokyo') ~ '9999-12-31 23:59:59' ~ 9999-12-31 23:59:59
      DateTime64(0, 'Asia/Tokyo') ~ '9999-12-31T23:59:59Z' ~ !not between
      DateTime64(8) ~ '4892-01-01' ~ 4892-01-01 00:00:00.00000000
      DateTime64(8) ~ '4893-01-01' ~ !not between
      DateTime64(9) ~ '1678-01-01' ~ 1678-01-01 00:00:00.000000000
      DateTime64(9) ~ '1677-01-01' ~ !not between
      Time ~ '1:15 pm' ~ 13:15:00
      Time ~ '-999:59:59' ~ -999:59:59
      Time ~ '1000:00:00' ~ !outside
      Time ~ '10:00:00.5' ~ !time.rounding=down
      Time ~ '10:00:00+02:00' ~ !offset
      Time64(9) ~ '999:59:59.999999999' ~ 999:59:59.999999999
      Time64(3) ~ -500 ~ -00:00:00.500
      Time64(3) ~ 'PT36H' ~ 36:00:00.000
      IntervalDay ~ -3 ~ -3
      IntervalDay ~ 'PT48H' ~ 2
      IntervalDay ~ 'PT47H' ~ !whole number
      IntervalDay ~ 'P1M' ~ !months
      IntervalNanosecond ~ 'P200000D' ~ !outside
      IntervalQuarter ~ 'P1Y6M0DT0H0M0S' ~ 6
      IntervalQuarter ~ 'P1Y1D' ~ !only years and months
      BFloat16 ~ 1.5 ~ 1.5
      BFloat16 ~ 1.999 ~ 2
      BFloat16 ~ 'NaN' ~ nan
      BFloat16 ~ 3.4e38 ~ !too large
      BFloat16 ~ 1e-44 ~ !too small
      QBit(Float32, 3) ~ [1,-2.5,0] ~ [1,-2.5,0]
      QBit(Float32, 3) ~ {'dimensions':3,'vector':{'2':7}} ~ [0,7,0]
      QBit(Float32, 3) ~ [1,2] ~ !2 dimensions
      QBit(BFloat16, 2) ~ '[1,2]' ~ [1,2]
      QBit(Int8, 2) ~ [-128,127] ~ [-128,127]
      Point ~ [3,4] ~ (3,4)
      Point ~ {'y':4,'x':3} ~ (3,4)
      Point ~ {'wkb':'AQEAACDmEAAAAAAAAAAACEAAAAAAAAAQQA==','srid':4326} ~ (3,4)
      Point ~ 'POINT EMPTY' ~ (nan,nan)
      Point ~ 'SRID=3857;POINT(3 4)' ~ !geo.srid=3857
      Point ~ 'POINT Z (3 4 5)' ~ !only X and Y
      Point ~ 'LINESTRING(0 0,1 1)' ~ !expected a Point
      Ring ~ 'POLYGON((0 0,1 0,1 1,0 0))' ~ [(0,0),(1,0),(1,1),(0,0)]
      Ring ~ 'POLYGON((0 0,9 0,9 9,0 0),(1 1,2 1,2 2,1 1))' ~ !holes
      LineString ~ 'LINESTRING(0 0,1 2)' ~ [(0,0),(1,2)]
      LineString ~ [[0,0],[1,2]] ~ [(0,0),(1,2)]
      MultiLineString ~ 'MULTILINESTRING((0 0,1 2),(3 3,4 4))' ~ [[(0,0),(1,2)],[(3,3),(4,4)]]
      MultiLineString ~ 'LINESTRING(0 0,1 2)' ~ [[(0,0),(1,2)]]
      Polygon ~ 'POLYGON((0 0,1 0,0 0),(2 2,3 3,2 2))' ~ [[(0,0),(1,0),(0,0)],[(2,2),(3,3),(2,2)]]
      MultiPolygon ~ 'MULTIPOLYGON(((0 0,1 0,0 0)))' ~ [[[(0,0),(1,0),(0,0)]]]
      Geometry ~ 'POINT(1 2)' ~ (1,2)
      Geometry ~ null ~ null
      Geometry ~ 'MULTIPOINT(1 2)' ~ !no geo type
      Variant(Int32, String) ~ 'oak' ~ oak
      Variant(Int32, String) ~ null ~ null
      Variant(Int32, String) ~ 3000000000 ~ !as Int32
      Variant(Int32, String) ~ true ~ !no type for
      Array(Variant(String, UInt8)) ~ [1,'1',null] ~ [1,'1',NULL]
      Dynamic ~ [1,'1',null,{'a':[2.5]}] ~ [1,'1',NULL,{'a':[2.5]}]
      Dynamic ~ null ~ null
      Map(String, Dynamic) ~ {'a':'1'} ~ {'a':'1'}
      DateTime64(6, 'Europe/Oslo') ~ '2025-03-01T10:00:00.123456+02:00' ~ 2025-03-01 09:00:00.123456
      DateTime64(9) ~ '2263-01-01' ~ !not between
      DateTime64(3) ~ 1740823200000000 ~ !epoch.unit
      DateTime64(3) ~ 1740823200 ~ !:seconds
      IPv4 ~ '192.0.2.255' ~ 192.0.2.255
      IPv4 ~ 3221225985 ~ 192.0.2.1
      IPv4 ~ 3221225985.0 ~ 192.0.2.1
      IPv4 ~ '192.0.2.256' ~ !IPv4
      IPv6 ~ '2001:DB8::1' ~ 2001:db8::1
      IPv6 ~ '192.0.2.1' ~ ::ffff:192.0.2.1
      IPv6 ~ 'cafe' ~ !IPv6
      Array(Array(Nullable(UInt8))) ~ [[1,null],[]] ~ [[1,NULL],[]]
      Array(UInt8) ~ '[1]' ~ [1]
      Array(UInt8) ~ '[1,]' ~ !a comma after the last item
      Array(UInt8) ~ null ~ []
      Array(UInt8) ~ [null] ~ !an element is null
      Array(UInt8) ~ [256] ~ !outside
      Array(UInt8) ~ 1 ~ !an array
      Map(Int32, Array(Date)) ~ {'7':['2025-03-01']} ~ {7:['2025-03-01']}
      Map(Int32, String) ~ {'x':'y'} ~ !a key
      Tuple(Int8, String) ~ [1,'a'] ~ (1,'a')
      Tuple(Int8, String) ~ [1] ~ !an array of 2
      Tuple(`a b` Int8, c Nullable(String), d DateTime64(3, 'UTC')) ~ {'A B':1} ~ (1,NULL,'1970-01-01 00:00:00.000')
      Tuple(a Int8) ~ {'z':1} ~ !no element "z"
      JSON ~ {'a':{'b':1}} ~ {"a":{"b":1}}
      JSON ~ null ~ {}
      JSON ~ [1] ~ !JSON object
      JSON(n UInt8) ~ {'n':'many'} ~ !refused the record
      Nullable(Int32) ~ null ~ null
      LowCardinality(Nullable(String)) ~ 'x' ~ x
      SimpleAggregateFunction(sum, UInt64) ~ 5 ~ 5
      SimpleAggregateFunction(anyLast, Nullable(String)) ~ null ~ null
      """;

  private static final List<String[]> ROWS = CASES.lines().map(line -> line.split(" ~ ")).toList();
  private static final List<String> TYPES = ROWS.stream().map(row -> row[0]).distinct().toList();

  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @ValueSource(strings = {"delivery.guarantee=at_least_once", EXACTLY_ONCE})
  void eachValueArrivesOrIsRefused(String guarantee) {
    db.appendTable("id Int32, " + columns(""));
    SinkRun sink = db.sink(guarantee);
    for (int id = 0; id < ROWS.size(); id++) {
      sink.add(
          null,
          "{'id':" + id + ",'c" + TYPES.indexOf(ROWS.get(id)[0]) + "':" + ROWS.get(id)[1] + "}");
    }

    sink.flush();

    for (int id = 0; id < ROWS.size(); id++) {
      String[] row = ROWS.get(id);
      List<String> stored =
          db.rows("SELECT c" + TYPES.indexOf(row[0]) + " FROM t WHERE id = " + id);
      String position = "t-0@" + id + ":";
      if (row[2].startsWith("!")) {
        assertThat(stored).as(String.join(" ", row)).isEmpty();
        assertThat(sink.deadLetters())
            .filteredOn(letter -> letter.startsWith(position))
            .singleElement()
            .asString()
            .contains(row[2].substring(1));
      } else {
        assertThat(stored)
            .as(
                String.join(" ", row)
                    + sink.deadLetters().stream()
                        .filter(letter -> letter.startsWith(position))
                        .toList())
            .containsExactly(row[2]);
      }
    }
  }

  @Test
  void absentFieldGivesWhatTheServerGives() {
    db.appendTable("id Int32, " + columns(""));
    db.execute("INSERT INTO t (id) VALUES (1)");

    db.intolerantSink().add(null, "{'id':1}").flush();

    assertThat(db.all()).hasSize(2).containsOnly(db.all().get(0));
  }

  @Test
  void defaultOfAnyTypeFillsOnlyTheRowsThatLackIt() {
    db.appendTable("id Int32, " + columns(" DEFAULT defaultValueOfTypeName(%s)"));
    Map<String, String[]> samples = new LinkedHashMap<>();
    ROWS.stream()
        .filter(row -> !row[2].startsWith("!"))
        .forEach(row -> samples.putIfAbsent("c" + TYPES.indexOf(row[0]), row));
    db.execute("INSERT INTO t (id) VALUES (1)");

    db.intolerantSink()
        .add(null, "{'id':1}")
        .add(
            null,
            samples.entrySet().stream()
                .map(each -> "'" + each.getKey() + "':" + each.getValue()[1])
                .collect(joining(",", "{'id':2,", "}")))
        .flush();

    assertThat(db.all().get(1)).isEqualTo(db.all().get(0));
    assertThat(db.rows("SELECT " + String.join(", ", samples.keySet()) + " FROM t WHERE id = 2"))
        .containsExactly(samples.values().stream().map(row -> row[2]).collect(joining("|")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"delivery.guarantee=at_least_once", EXACTLY_ONCE})
  void expressionsOfColumnsAreTheServers(String guarantee) {
    db.appendTable(
        "id Int32, raw String EPHEMERAL 'none', twice Int32 MATERIALIZED 2 * id, next Int32 ALIAS"
            + " id + 1, `the note` Nullable(String) DEFAULT concat(raw, '?', toString(twice +"
            + " next)), loud String DEFAULT upper(ifNull(`the note`, '-'))");

    SinkRun sink =
        db.intolerantSink(guarantee)
            .add(null, "{'id':1,'twice':9,'next':9}")
            .add(null, "{'id':2,'raw':'r'}")
            .add(null, "{'id':3,'the note':null}")
            .add(null, "{'id':4,'the note':'n','loud':'l'}")
            .flush();

    assertThat(db.rows("SELECT *, twice FROM t ORDER BY id"))
        .containsExactly("1|none?4|NONE?4|2", "2|r?7|R?7|4", "3|null|-|6", "4|n|l|8");
    assertThat(sink.metric("batches-written")).isEqualTo(1);
  }

  @Test
  void nullMayAskForTheDefault() {
    db.appendTable("id Int32, a String DEFAULT 'd', b Int32");

    db.intolerantSink("clickhouseSettings=input_format_null_as_default=1")
        .add(null, "{'id':1,'a':null,'b':null}")
        .flush();

    assertThat(db.all()).containsExactly("1|d|0");
  }

  @ParameterizedTest
  @CsvSource({"1, at_least_once", "1, exactly_once", "0, at_least_once", "0, exactly_once"})
  void nestedTakesAnArrayOfObjects(int flattened, String guarantee) {
    db.execute(
        "CREATE TABLE t (id Int32, n Nested(a Int8, b Nullable(String))) ENGINE = MergeTree ORDER"
            + " BY id SETTINGS non_replicated_deduplication_window = 9 SETTINGS flatten_nested = "
            + flattened);
    Struct typed = Data.struct("b:string a:int64", "{'a':3,'b':'y'}");
    Schema schema =
        SchemaBuilder.struct()
            .field("id", Schema.INT32_SCHEMA)
            .field("n", SchemaBuilder.array(typed.schema()).build())
            .build();

    db.intolerantSink("delivery.guarantee=" + guarantee)
        .add(null, "{'id':1,'n':[{'a':1,'b':'x'},{'a':2}]}")
        .add(null, "{'id':2}")
        .add(null, new Struct(schema).put("id", 3).put("n", List.of(typed)))
        .flush();

    assertThat(db.rows("SELECT id, n.a, n.b FROM t ORDER BY id"))
        .containsExactly("1|[1,2]|['x',NULL]", "2|[]|[]", "3|[3]|['y']");
  }

  @Test
  void flattenedColumnsTakeArraysOfOneLength() {
    db.appendTable("id Int32, n Nested(a Int8, b String)");

    SinkRun sink =
        db.sink()
            .add(null, "{'id':1,'n.a':[1],'n.b':['x']}")
            .add(null, "{'id':2,'n.a':[1],'n.b':[]}")
            .flush();

    assertThat(db.all()).containsExactly("1|[1]|['x']");
    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@1", "n.a");
  }

  @Test
  void integerOfAnotherWidthIsCheckedAndNeverWrapped() {
    db.appendTable("big Int64, small UInt8");
    String fields = "big:int32 small:int32";

    SinkRun sink =
        db.sink()
            .add(null, Data.struct(fields, "{'big':7,'small':200}"))
            .add(null, Data.struct(fields, "{'big':8,'small':300}"))
            .flush();

    assertThat(db.all()).containsExactly("7|200");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("\"small\"", "outside 0 to 255");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"AggregateFunction(uniq, UInt64)", "Array(AggregateFunction(sum, UInt8))"})
  void typeThatCannotBeWrittenIsRefusedByName(String type) {
    db.appendTable("id Int32, odd " + type);

    assertThat(db.problems()).singleElement().asString().contains(type, "\"odd\"");
    assertThat(db.problems("fields.whitelist=id")).isEmpty();
    assertThatThrownBy(db.sink().add(null, "{'id':1,'odd':1}")::flush).hasMessageContaining(type);
    db.sink("fields.whitelist=id").add(null, "{'id':2,'odd':1}").flush();
    assertThat(db.rows("SELECT id FROM t")).containsExactly("2");
  }

  private static String columns(String clause) {
    return IntStream.range(0, TYPES.size())
        .mapToObj(
            i ->
                "c"
                    + i
                    + " "
                    + TYPES.get(i)
                    + clause.formatted(ClickHouseSyntax.literal(TYPES.get(i))))
        .collect(joining(", "));
  }
}
