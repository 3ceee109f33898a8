package io.tenon.connect.jdbc.dialect.postgres.type;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.geometry.Geometry;
import io.tenon.connect.core.geometry.GeometryType;
import io.tenon.connect.core.geometry.GeometryValues;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.TypeMismatch;
import java.util.HexFormat;
import java.util.stream.IntStream;

/** Coercions for PostGIS's types and for PostgreSQL's own geometric types. */
final class GeometricForms {
  /** PostGIS would silently replace a higher SRID by another. */
  private static final int MAX_SRID = 999_999;

  private static final int BOX_POINTS = 5;

  private GeometricForms() {}

  /**
   * Converts a value to the text of a geometry or a geography. GeoJSON, and any other text that is
   * not understood here, is left for the server to parse.
   */
  static Object postGis(Object value, boolean geography) {
    Geometry geometry;
    try {
      geometry = GeometryValues.read(value);
    } catch (BadRecordException e) {
      if (value instanceof String) {
        return value;
      }
      throw e;
    }
    if (geometry == null) {
      if (Rows.get(value, "type") instanceof String) {
        return value;
      }
      throw TypeMismatch.expected("a geometry", value);
    } else if (geometry.srid() > MAX_SRID || geometry.srid() < -1) {
      throw new BadRecordException("the geometry's SRID is outside 0 to " + MAX_SRID);
    } else if (geography) {
      checkDegrees(geometry);
    }
    return HexFormat.of().formatHex(geometry.ewkb());
  }

  /** The server would silently wrap such coordinates around the globe. */
  private static void checkDegrees(Geometry geometry) {
    for (int i = 0; i < geometry.pointCount(); i++) {
      if (Math.abs(geometry.x(i)) > 180 || Math.abs(geometry.y(i)) > 90) {
        throw new BadRecordException(
            "a geography's longitude must be within 180 degrees of 0, and its latitude within 90");
      }
    }
    geometry.parts().forEach(GeometricForms::checkDegrees);
  }

  /** Converts an object to the text of the built-in type, and returns any other value unchanged. */
  static Object builtIn(String type, Object value) {
    if (type.equals("circle") && Rows.get(value, "radius") instanceof Number radius) {
      Object center = requireNonNullElse(Rows.get(value, "center"), "");
      return "<" + builtIn("point", center) + "," + radius + ">";
    } else if (type.equals("line")
        && Rows.get(value, "a") instanceof Number a
        && Rows.get(value, "b") instanceof Number b
        && Rows.get(value, "c") instanceof Number c) {
      return "{" + a + "," + b + "," + c + "}";
    } else if (GeometryValues.isDebeziums(value)) {
      Object closed = Rows.get(Rows.get(value, "extensions"), "closed");
      return text(type, requireNonNull(GeometryValues.read(value)), "true".equals(closed));
    } else if (type.equals("point")
        && Rows.get(value, "x") instanceof Number x
        && Rows.get(value, "y") instanceof Number y) {
      return "(" + x + "," + y + ")";
    }
    return value;
  }

  private static String text(String type, Geometry geometry, boolean closed) {
    if (geometry.srid() != 0 || geometry.axes() != Geometry.Axes.XY) {
      throw new BadRecordException(
          "the geometry has an SRID or a third axis, which a column of type "
              + (type + " cannot keep; use PostGIS's geometry, or text"));
    }
    int count = geometry.pointCount();
    boolean isLine = geometry.type() == GeometryType.LINESTRING;
    if (type.equals("point") && geometry.type() == GeometryType.POINT) {
      // WKB cannot tell an empty point from the point (NaN,NaN).
      return count == 0 ? "(NaN,NaN)" : points(geometry, 1);
    } else if (isLine && (type.equals("path") || (type.equals("lseg") && count == 2))) {
      return (closed ? "(%s)" : "[%s]").formatted(points(geometry, count));
    } else if (geometry.type() == GeometryType.POLYGON && geometry.parts().size() == 1) {
      return area(type, geometry.parts().get(0));
    }
    throw otherShape(type, geometry.type());
  }

  private static String area(String type, Geometry ring) {
    if (type.equals("polygon")) {
      int last = ring.pointCount() - 1;
      boolean repeatsFirst = last > 0 && point(ring, 0).equals(point(ring, last));
      return "(" + points(ring, repeatsFirst ? last : last + 1) + ")";
    } else if (type.equals("box") && isBox(ring)) {
      return point(ring, 0) + "," + point(ring, 2);
    }
    throw otherShape(type, GeometryType.POLYGON);
  }

  private static BadRecordException otherShape(String type, GeometryType shape) {
    return new BadRecordException("a column of type " + type + " cannot hold this " + shape);
  }

  private static boolean isBox(Geometry ring) {
    return ring.pointCount() == BOX_POINTS
        && point(ring, 0).equals(point(ring, 4))
        && ((isCorner(ring, 1, 0, 2) && isCorner(ring, 3, 2, 0))
            || (isCorner(ring, 1, 2, 0) && isCorner(ring, 3, 0, 2)));
  }

  private static boolean isCorner(Geometry ring, int corner, int withSameX, int withSameY) {
    return ring.x(corner) == ring.x(withSameX) && ring.y(corner) == ring.y(withSameY);
  }

  private static String points(Geometry line, int count) {
    return IntStream.range(0, count).mapToObj(i -> point(line, i)).collect(joining(","));
  }

  private static String point(Geometry line, int index) {
    return "(" + line.x(index) + "," + line.y(index) + ")";
  }
}
