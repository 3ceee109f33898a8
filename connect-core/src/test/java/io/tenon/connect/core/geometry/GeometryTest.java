package io.tenon.connect.core.geometry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Scalars;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class GeometryTest {
  private static final List<String> SHAPES =
      List.of(
          "SRID=4326;POINT(3 4)",
          "POINT EMPTY",
          "POINT ZM (1 -0 4.9E-324 1.7976931348623157E308)",
          "LINESTRING M (0 0 1,0.1 NaN -Infinity)",
          "POLYGON((0 0,4 0,4 4,0 0),(1 1,2 1,2 2,1 1))",
          "MULTIPOINT Z (EMPTY,(1 2 3))",
          "MULTIPOLYGON(((0 0,1 0,1 1,0 0)),EMPTY)",
          "SRID=3857;GEOMETRYCOLLECTION(POINT(1 2),GEOMETRYCOLLECTION(LINESTRING EMPTY))",
          "CURVEPOLYGON(COMPOUNDCURVE(CIRCULARSTRING(0 0,1 1,2 0),(2 0,0 0)))",
          "TIN Z (((0 0 0,0 0 1,0 1 0,0 0 0)))");

  static List<String> shapes() {
    return SHAPES;
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void everyFormRestoresTheGeometry(String text) {
    Geometry geometry = Geometry.ofWkt(text);

    assertThat(geometry.ewkt()).isEqualTo(text);
    assertThat(Geometry.ofWkb(geometry.ewkb())).isEqualTo(geometry);
    assertThat(Geometry.ofWkb(geometry.wkb())).isEqualTo(geometry.withSrid(0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          AQEAACDmEAAAAAAAAAAACEAAAAAAAAAQQA==          | SRID=4326;POINT(3 4)
          000000000140080000000000004010000000000000    | POINT(3 4)
          point ( 1e1 .5 3 )                            | POINT Z (10 0.5 3)
          POINTM(1 2 3)                                 | POINT M (1 2 3)
          MULTIPOINT(1 2, 3 4)                          | MULTIPOINT((1 2),(3 4))
          GEOMETRYCOLLECTION(POINT EMPTY,POINT(1 2 3))  | GEOMETRYCOLLECTION Z (POINT Z EMPTY,POINT Z (1 2 3))
          """)
  void otherSpellingsAreRead(String given, String text) {
    assertThat(GeometryValues.read(given)).hasToString(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POINT(1)                        | expected a coordinate at character 8
          POINT(1 2,3 4)                  | expected ")"
          POINT(1e999 2)                  | fits a double
          LINESTRING(1 2,3 4 5)           | expected ")"
          MULTIPOINT(LINESTRING(1 2,3 4)) | a MULTIPOINT cannot contain a LINESTRING
          0102000000ffffff7f              | it ends too early
          0163000000                      | its type is unknown
          010                             | incomplete
          """)
  void malformedGeometryIsRefused(String given, String reason) {
    assertThatThrownBy(() -> GeometryValues.read(given))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void nestingIsLimited() {
    for (String opening : List.of("GEOMETRYCOLLECTION(", "010700000001000000")) {
      assertThatThrownBy(() -> GeometryValues.read(opening.repeat(50_000)))
          .hasMessage("the geometry is nested more than 32 deep");
    }
  }

  @Test
  void damagedInputIsRefusedOrSurvivesARoundTrip() {
    Random random = new Random(7);
    int accepted = 0;
    for (int i = 0; i < 10_000; i++) {
      String text = SHAPES.get(random.nextInt(SHAPES.size()));
      boolean binary = random.nextBoolean();
      byte[] bytes = binary ? Geometry.ofWkt(text).ewkb() : text.getBytes(UTF_8);
      bytes[random.nextInt(bytes.length)] =
          binary ? (byte) random.nextInt() : (byte) "(), ZME.-19;".charAt(random.nextInt(12));
      bytes = Arrays.copyOf(bytes, bytes.length - random.nextInt(8) / 7);
      Geometry read;
      try {
        read = binary ? Geometry.ofWkb(bytes) : Geometry.ofWkt(new String(bytes, UTF_8));
      } catch (BadRecordException e) {
        continue;
      }
      accepted++;
      assertThat(Geometry.ofWkb(read.ewkb())).isEqualTo(read);
      assertThat(Geometry.ofWkt(read.ewkt())).isEqualTo(read);
    }
    assertThat(accepted).isBetween(1_000, 9_000);
  }

  @Test
  void structAndSchemalessMapGiveTheSameText() {
    Schema schema =
        SchemaBuilder.struct()
            .name(ConnectType.GEOMETRY.schemaName())
            .field("wkb", Schema.BYTES_SCHEMA)
            .field("srid", Schema.OPTIONAL_INT32_SCHEMA);
    byte[] wkb = Geometry.point(3, 4).wkb();
    Struct struct = new Struct(schema).put("wkb", wkb).put("srid", 4326);
    Object map = Map.of("wkb", Base64.getEncoder().encodeToString(wkb), "srid", 4326L);

    assertThat(Scalars.TEXT.from(schema).apply(struct))
        .isEqualTo(Scalars.TEXT.from(DebeziumJson.UNSTATED.schema()).apply(map))
        .isEqualTo("SRID=4326;POINT(3 4)");
    assertThat(Scalars.GEOMETRY.from(null).apply(Map.of("x", 3, "y", 4.0)))
        .isEqualTo(Geometry.point(3, 4));
  }
}
