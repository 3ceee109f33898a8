package io.tenon.connect.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.geometry.Geometry;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Debezium's logical types, in columns that a user made and in those that the sink makes. */
class LogicalTypesTest {
  private static final Schema MICRO_TIMESTAMP = named(SchemaBuilder.int64(), "time.MicroTimestamp");
  private static final Schema MICRO_TIME = named(SchemaBuilder.int64(), "time.MicroTime");
  private static final Schema DATE = named(SchemaBuilder.int32(), "time.Date");
  private static final Schema BITS =
      named(SchemaBuilder.bytes().parameter("length", "64"), "data.Bits");
  private static final Schema DURATION = named(SchemaBuilder.int64(), "time.MicroDuration");
  private static final Schema INTERVAL = named(SchemaBuilder.string(), "time.Interval");
  private static final Schema VECTOR =
      named(SchemaBuilder.array(Schema.FLOAT64_SCHEMA), "data.DoubleVector");
  private static final Schema SPARSE =
      named(
          SchemaBuilder.struct()
              .field("dimensions", Schema.INT16_SCHEMA)
              .field(
                  "vector", SchemaBuilder.map(Schema.INT16_SCHEMA, Schema.FLOAT64_SCHEMA).build()),
          "data.SparseDoubleVector");
  private static final Schema GEOMETRY =
      named(
          SchemaBuilder.struct()
              .field("wkb", Schema.BYTES_SCHEMA)
              .field("srid", Schema.OPTIONAL_INT32_SCHEMA),
          "data.geometry.Geometry");

  /** A value, what a column of the type shows of it, and what a created column shows. */
  private record Sample(Schema schema, Object value, String type, String shown, String created) {}

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample(
              MICRO_TIMESTAMP,
              253_402_300_799_000_000L,
              "DateTime64(6, 'UTC')",
              "9999-12-31 23:59:59.000000",
              "9999-12-31 23:59:59.000000"),
          new Sample(
              MICRO_TIMESTAMP, 9_223_372_036_825_200_000L, "String", "infinity", "!infinite"),
          new Sample(DATE, 2_932_896, "Date32", "9999-12-31", "9999-12-31"),
          new Sample(DATE, -2_147_472_691, "Date32", "!infinite", "!infinite"),
          new Sample(MICRO_TIME, 34_200_000_000L, "Time64(6)", "09:30:00.000000", "09:30:00"),
          new Sample(MICRO_TIME, -3_020_399_000_000L, "Time", "-838:59:59", "-838:59:59.000000000"),
          new Sample(
              BITS,
              new byte[] {1, 0, 0, 0, 0, 0, 0, -128},
              "UInt64",
              "9223372036854775809",
              "1" + "0".repeat(62) + "1"),
          new Sample(BITS, new byte[] {0, 1}, "UInt8", "!outside", "0".repeat(55) + "100000000"),
          new Sample(DURATION, -90_000_000L, "IntervalSecond", "-90", "PT-1M-30S"),
          new Sample(INTERVAL, "P0Y0M1DT2H0M0.5S", "Time64(3)", "26:00:00.500", "P0Y0M1DT2H0M0.5S"),
          new Sample(VECTOR, List.of(0.1, 2.0), "QBit(Float32, 2)", "[0.1,2]", "[0.1,2]"),
          new Sample(
              SPARSE,
              new Struct(SPARSE).put("dimensions", (short) 3).put("vector", Map.of((short) 3, 0.1)),
              "Array(Float64)",
              "[0,0,0.1]",
              "{3:0.1}/3"),
          new Sample(GEOMETRY, geometry("POINT(3 4)"), "Point", "(3,4)", "SRID=4326;POINT(3 4)"),
          new Sample(
              GEOMETRY,
              geometry("MULTIPOINT Z (1 2 3)"),
              "Geometry",
              "!only X and Y",
              "SRID=4326;MULTIPOINT Z ((1 2 3))"));

  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void valueLandsWholeInAnExistingColumnOrIsRefused() {
    db.appendTable(
        IntStream.range(0, SAMPLES.size())
            .mapToObj(i -> ", c" + i + " " + SAMPLES.get(i).type)
            .collect(joining("", "id Int32", "")));

    check(db.sink(), Sample::shown);
  }

  @Test
  void valueLandsWholeInAnAddedColumnOrIsRefused() {
    check(db.sink("auto.create=true", "auto.evolve=true"), Sample::created);
  }

  @Test
  void geometryGetsATextColumnEvenWhereObjectsGetJson() {
    db.intolerantSink("auto.create=true", "auto.evolve.struct.to.json=true")
        .add(null, row(1, "g", GEOMETRY, geometry("POINT(3 4)")))
        .flush();

    assertThat(db.all()).containsExactly("1|SRID=4326;POINT(3 4)");
  }

  @Test
  void oldRowsGetADefaultThatTheServerCannotParse() {
    db.appendTable("id Int32");
    db.execute("INSERT INTO t VALUES (0)");
    Schema until = SchemaBuilder.int32().name(DATE.name()).defaultValue(2_932_896).build();

    db.intolerantSink("auto.evolve=true").add(null, row(1, "until", until, 0)).flush();

    assertThat(db.all()).containsExactly("0|9999-12-31", "1|1970-01-01");
  }

  @Test
  void columnGainsDigitsOnlyIfItsTimesStillFit() {
    db.appendTable("id Int32, time Time, at DateTime64(6, 'UTC')");
    db.execute("INSERT INTO t VALUES (0, '-01:00:00', '9999-12-31 00:00:00')");
    Schema nanos = named(SchemaBuilder.int64(), "time.NanoTimestamp");

    db.intolerantSink("auto.evolve=true").add(null, row(1, "time", MICRO_TIME, 1L)).flush();

    assertThatThrownBy(
            db.sink("auto.evolve=true", "name=other").add(null, row(2, "at", nanos, 1L))::flush)
        .hasMessageContaining("needs 9 digits");
    assertThat(db.all())
        .containsExactly(
            "0|-01:00:00.000000|9999-12-31 00:00:00.000000",
            "1|00:00:00.000001|1970-01-01 00:00:00.000000");
  }

  @Test
  void timeIsCutOnlyByRequest() {
    db.appendTable("at DateTime64(3, 'UTC'), time Time");

    db.intolerantSink("time.rounding=down")
        .add(null, "{'at':'1969-12-31T23:59:59.9999Z','time':'-01:00:00.9'}")
        .flush();

    assertThat(db.all()).containsExactly("1969-12-31 23:59:59.999|-01:00:00");
  }

  static Struct geometry(String wkt) {
    return new Struct(GEOMETRY).put("wkb", Geometry.ofWkt(wkt).wkb()).put("srid", 4326);
  }

  /** An expectation that starts with "!" is part of a bad record's message. */
  private void check(SinkRun sink, Function<Sample, String> expectation) {
    for (int id = 0; id < SAMPLES.size(); id++) {
      sink.add(null, row(id, "c" + id, SAMPLES.get(id).schema, SAMPLES.get(id).value));
    }
    List<String> letters = sink.flush().deadLetters();
    for (int id = 0; id < SAMPLES.size(); id++) {
      String expected = expectation.apply(SAMPLES.get(id));
      String position = "t-0@" + id + ":";
      if (expected.startsWith("!")) {
        assertThat(letters)
            .filteredOn(letter -> letter.startsWith(position))
            .singleElement()
            .asString()
            .contains(expected.substring(1));
      } else {
        assertThat(db.rows("SELECT c" + id + " FROM t WHERE id = " + id))
            .as(position + letters)
            .containsExactly(expected);
      }
    }
  }

  private static Struct row(int id, String column, Schema schema, Object value) {
    Schema row =
        SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).field(column, schema).build();
    return new Struct(row).put("id", id).put(column, value);
  }

  private static Schema named(SchemaBuilder builder, String name) {
    return builder.name("io.debezium." + name).optional().build();
  }
}
