package io.tenon.connect.clickhouse.types;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.geometry.Geometry;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.ValueType;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The geo types, which are nested arrays of points. They have two axes and no SRID, so a geometry
 * that has more axes, or another SRID than the sink's, is a bad record.
 */
final class GeoTypes {
  private static final ColumnType POINT =
      new TupleType(List.of(), List.of(NumberTypes.FLOAT64, NumberTypes.FLOAT64), false).type();
  private static final ColumnType POINTS = CollectionTypes.array(POINT);
  private static final ColumnType LINES = CollectionTypes.array(POINTS);
  private static final Coercion READ = Scalars.GEOMETRY.from(null);

  private final int srid;

  /** Each has its tag in a Geometry, which is a Variant of them. */
  private enum Shape {
    LINESTRING(0, "LineString", POINTS),
    MULTILINESTRING(1, "MultiLineString", LINES),
    MULTIPOLYGON(2, "MultiPolygon", CollectionTypes.array(LINES)),
    POINT(3, "Point", GeoTypes.POINT),
    POLYGON(4, "Polygon", LINES),
    RING(5, "Ring", POINTS);

    private final byte tag;
    private final String typeName;

    @SuppressWarnings("ImmutableEnumChecker") // These types have no state.
    private final ColumnType layout;

    Shape(int tag, String typeName, ColumnType layout) {
      this.tag = (byte) tag;
      this.typeName = typeName;
      this.layout = layout;
    }

    static @Nullable Shape named(String name) {
      for (Shape shape : values()) {
        if (shape.typeName.equalsIgnoreCase(name)) {
          return shape;
        }
      }
      return null;
    }
  }

  GeoTypes(int srid) {
    this.srid = srid;
  }

  /** Returns null if the name is not that of a geo type. */
  @Nullable ColumnType named(String name) {
    if (name.equals("Geometry")) {
      return TaggedValue.columnType(source -> this::tagged, VariantType.NULL);
    }
    Shape shape = Shape.named(name);
    if (shape == null) {
      return null;
    }
    ValueType values =
        source -> {
          Coercion arrays = shape.layout.values().from(source);
          return value -> isArray(value) ? arrays.apply(value) : fit(read(value), shape);
        };
    return new ColumnType(
        values, shape.layout.encoder(), shape.layout.zero(), shape.layout.takesNull());
  }

  private TaggedValue tagged(Object value) {
    Geometry geometry = read(value);
    Shape shape = Shape.named(geometry.type().name());
    if (shape == null) {
      throw new BadRecordException(
          "ClickHouse has no geo type for a " + geometry.type() + "; use a String column");
    }
    return new TaggedValue(new byte[] {shape.tag}, shape.layout, coordinates(geometry));
  }

  private static boolean isArray(Object value) {
    return value instanceof List || (value instanceof String text && text.strip().startsWith("["));
  }

  private Geometry read(Object value) {
    Geometry geometry = (Geometry) READ.apply(value);
    if (geometry.axes() != Geometry.Axes.XY) {
      throw new BadRecordException(
          "the geometry has the axes "
              + geometry.axes()
              + ", and a geo column keeps only X and Y; use a String column");
    } else if (geometry.srid() != 0 && geometry.srid() != srid) {
      throw new BadRecordException(
          ("the geometry has the SRID " + geometry.srid() + ", which a geo column does not keep;")
              + (" if all of them have it, set "
                  + ClickHouseSinkOptions.SRID
                  + "="
                  + geometry.srid())
              + ", or else use a String column");
    }
    return geometry;
  }

  /** A column for several lines or polygons also takes one, and a Ring takes a simple polygon. */
  private static List<?> fit(Geometry geometry, Shape shape) {
    Shape own = Shape.named(geometry.type().name());
    if (own == shape) {
      return coordinates(geometry);
    } else if ((own == Shape.LINESTRING && shape == Shape.MULTILINESTRING)
        || (own == Shape.POLYGON && shape == Shape.MULTIPOLYGON)) {
      return geometry.isEmpty() ? List.of() : List.of(coordinates(geometry));
    } else if (own == Shape.POLYGON && shape == Shape.RING) {
      if (geometry.parts().size() > 1) {
        throw new BadRecordException("the polygon has holes, which a Ring cannot keep");
      }
      return geometry.isEmpty() ? List.of() : coordinates(geometry.parts().get(0));
    }
    throw new BadRecordException("expected a " + shape.typeName + ", found a " + geometry.type());
  }

  /** An empty point has NaN for both coordinates, as in WKB. */
  private static List<?> coordinates(Geometry geometry) {
    return switch (geometry.type()) {
      case POINT -> geometry.isEmpty() ? List.of(Double.NaN, Double.NaN) : point(geometry, 0);
      case LINESTRING ->
          IntStream.range(0, geometry.pointCount()).mapToObj(i -> point(geometry, i)).toList();
      default -> geometry.parts().stream().map(GeoTypes::coordinates).toList();
    };
  }

  private static List<Double> point(Geometry geometry, int index) {
    return List.of(geometry.x(index), geometry.y(index));
  }
}
