package io.tenon.connect.core.geometry;

import io.tenon.connect.core.failure.BadRecordException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reads and writes well-known binary. ISO's form adds 1000 to the type for a Z axis and 2000 for an
 * M axis. PostGIS's extended form sets the type's highest bits instead, and may add an SRID.
 */
final class Wkb {
  private static final int Z_FLAG = 0x8000_0000;
  private static final int M_FLAG = 0x4000_0000;
  private static final int SRID_FLAG = 0x2000_0000;
  private static final int HEADER_BYTES = 1 + Integer.BYTES;

  private Wkb() {}

  static Geometry read(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      Geometry geometry = read(in, 0);
      if (in.hasRemaining()) {
        throw malformed("bytes follow its end");
      }
      return geometry;
    } catch (BufferUnderflowException e) {
      throw malformed("it ends too early");
    }
  }

  private static Geometry read(ByteBuffer in, int depth) {
    Geometry.checkDepth(depth);
    int order = in.get();
    if (order != 0 && order != 1) {
      throw malformed("it does not start with a byte order");
    }
    int header = in.order(order == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN).getInt();
    int code = header & ~(Z_FLAG | M_FLAG | SRID_FLAG);
    int thousands = code / 1000;
    GeometryType type = thousands > 3 ? null : GeometryType.ofCode(code % 1000);
    if (type == null) {
      throw malformed("its type is unknown");
    }
    Geometry.Axes axes =
        Geometry.Axes.of(
            (header & Z_FLAG) != 0 || thousands % 2 == 1, (header & M_FLAG) != 0 || thousands > 1);
    int srid = (header & SRID_FLAG) == 0 ? 0 : in.getInt();
    Geometry geometry = readBody(in, type, axes, depth);
    return depth == 0 ? geometry.withSrid(srid) : geometry;
  }

  private static Geometry readBody(
      ByteBuffer in, GeometryType type, Geometry.Axes axes, int depth) {
    if (type.hasCoordinates()) {
      int points = type == GeometryType.POINT ? 1 : count(in, axes.count() * Double.BYTES);
      double[] coordinates = new double[points * axes.count()];
      Arrays.setAll(coordinates, i -> in.getDouble());
      return Geometry.ofCoordinates(type, axes, coordinates);
    }
    List<Geometry> parts = new ArrayList<>();
    for (int left = count(in, Integer.BYTES); left > 0; left--) {
      parts.add(
          type.hasRings()
              ? readBody(in, GeometryType.LINESTRING, axes, depth)
              : read(in, depth + 1));
    }
    return Geometry.ofParts(type, axes, parts);
  }

  /** Checks a count against the bytes that are left, before anything is allocated for it. */
  private static int count(ByteBuffer in, int leastBytesEach) {
    int count = in.getInt();
    if (count < 0 || count > in.remaining() / leastBytesEach) {
      throw malformed("it ends too early");
    }
    return count;
  }

  static byte[] write(Geometry geometry, boolean extended) {
    int srid = extended ? geometry.srid() : 0;
    ByteBuffer out =
        ByteBuffer.allocate(HEADER_BYTES + (srid == 0 ? 0 : Integer.BYTES) + bodySize(geometry));
    write(out.order(ByteOrder.LITTLE_ENDIAN), geometry, extended, srid);
    return out.array();
  }

  private static void write(ByteBuffer out, Geometry geometry, boolean extended, int srid) {
    int z = extended ? Z_FLAG : 1000;
    int m = extended ? M_FLAG : 2000;
    int header = geometry.type().code + (geometry.axes().z ? z : 0) + (geometry.axes().m ? m : 0);
    out.put((byte) 1);
    if (srid == 0) {
      out.putInt(header);
    } else {
      out.putInt(header | SRID_FLAG).putInt(srid);
    }
    writeBody(out, geometry, extended);
  }

  private static void writeBody(ByteBuffer out, Geometry geometry, boolean extended) {
    boolean isPoint = geometry.type() == GeometryType.POINT;
    int points = isPoint ? 1 : geometry.pointCount();
    if (!isPoint) {
      out.putInt(points + geometry.parts().size());
    }
    for (int point = 0; point < points; point++) {
      for (int axis = 0; axis < geometry.axes().count(); axis++) {
        out.putDouble(geometry.isEmpty() ? Double.NaN : geometry.coordinate(point, axis));
      }
    }
    for (Geometry part : geometry.parts()) {
      if (geometry.type().hasRings()) {
        writeBody(out, part, extended);
      } else {
        write(out, part, extended, 0);
      }
    }
  }

  private static int bodySize(Geometry geometry) {
    int pointBytes = geometry.axes().count() * Double.BYTES;
    if (geometry.type() == GeometryType.POINT) {
      return pointBytes;
    }
    int size = Integer.BYTES + geometry.pointCount() * pointBytes;
    for (Geometry part : geometry.parts()) {
      size += bodySize(part) + (geometry.type().hasRings() ? 0 : HEADER_BYTES);
    }
    return size;
  }

  private static BadRecordException malformed(String why) {
    return new BadRecordException("the geometry is not valid WKB: " + why);
  }
}
