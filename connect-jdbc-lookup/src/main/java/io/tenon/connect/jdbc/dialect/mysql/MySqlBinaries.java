package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.geometry.Geometry;
import io.tenon.connect.core.geometry.GeometryType;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.core.vector.FloatVector;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.sql.ResultSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** The mappings of geometries and vectors, which are sent and read in the server's own format. */
final class MySqlBinaries {
  static final Set<String> SPATIAL =
      Set.of(
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection");

  private static final ReadFunction VECTOR =
      new ReadFunction(
          SchemaBuilder.array(Schema.FLOAT32_SCHEMA)
              .name(ConnectType.FLOAT_VECTOR.schemaName())
              .version(1)
              .optional()
              .build(),
          stored -> elements((byte[]) stored));

  private MySqlBinaries() {}

  /**
   * A stored geometry is its SRID and then little-endian WKB. The longitude always comes first, as
   * in Debezium's events and in PostGIS. Only MySQL's functions put the latitude first, so none of
   * them is used.
   */
  static ColumnMapping spatial(String family) {
    ValueType stored =
        Scalars.GEOMETRY.then(geometry -> storedGeometry(checked((Geometry) geometry, family)));
    return new ColumnMapping(
        stored, stored, ReadFunction.BYTES, ResultSet::getBytes, false, Column.Category.OTHER);
  }

  /** A stored vector is its little-endian floats. */
  static ColumnMapping vector() {
    ValueType stored = FloatVector.TYPE.then(vector -> storedVector((FloatVector) vector));
    return new ColumnMapping(
        stored, Scalars.BYTES, VECTOR, ResultSet::getBytes, false, Column.Category.OTHER);
  }

  private static Geometry checked(Geometry geometry, String family) {
    String type = geometry.type().name().toLowerCase(Locale.ROOT);
    boolean takesCollections = family.endsWith("collection");
    if (!family.equals("geometry")
        && !family.equals(type)
        && !(takesCollections && type.matches("multi.*|geometrycollection"))) {
      throw new BadRecordException("expected a " + family + ", found a " + type);
    } else if (geometry.axes() != Geometry.Axes.XY) {
      throw new BadRecordException("the geometry has a Z or an M axis, which the column lacks");
    }
    requireStorable(geometry);
    return geometry;
  }

  /** The nesting of a geometry is limited. */
  private static void requireStorable(Geometry geometry) {
    GeometryType type = geometry.type();
    if (!SPATIAL.contains(type.name().toLowerCase(Locale.ROOT))) {
      throw new BadRecordException("the column holds no " + type);
    } else if (geometry.isEmpty() && type != GeometryType.GEOMETRYCOLLECTION) {
      throw new BadRecordException("the column holds no empty " + type);
    }
    for (int point = 0; point < geometry.pointCount(); point++) {
      if (!Double.isFinite(geometry.x(point)) || !Double.isFinite(geometry.y(point))) {
        throw new BadRecordException("the column holds no NaN or infinity");
      }
    }
    geometry.parts().forEach(MySqlBinaries::requireStorable);
  }

  private static byte[] storedGeometry(Geometry geometry) {
    byte[] wkb = geometry.wkb();
    byte[] stored = new byte[Integer.BYTES + wkb.length];
    littleEndian(stored).putInt(geometry.srid()).put(wkb);
    return stored;
  }

  private static byte[] storedVector(FloatVector vector) {
    float[] elements = vector.toArray();
    if (elements.length == 0) {
      throw new BadRecordException("the column holds no empty vector");
    }
    byte[] stored = new byte[elements.length * Float.BYTES];
    littleEndian(stored).asFloatBuffer().put(elements);
    return stored;
  }

  private static List<Float> elements(byte[] stored) {
    FloatBuffer floats = littleEndian(stored).asFloatBuffer();
    return IntStream.range(0, floats.limit()).mapToObj(floats::get).toList();
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
