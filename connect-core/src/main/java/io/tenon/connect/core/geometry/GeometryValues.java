package io.tenon.connect.core.geometry;

import io.tenon.connect.core.failure.BadRecordException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Reads geometries from the values of records. A value is recognised by its content, so a Struct
 * and a schemaless map give the same geometry.
 */
public final class GeometryValues {
  /** The fields of Debezium's Geometry, Geography and Point. */
  private static final Set<String> DEBEZIUM_FIELDS = Set.of("wkb", "srid", "x", "y", "extensions");

  private static final Set<String> POINT_FIELDS = Set.of("x", "y", "srid");
  private static final Pattern HEX = Pattern.compile("(?:\\\\x)?(0[01]\\p{XDigit}++)");

  /** WKT always has a space or a parenthesis. The shortest WKB takes 12 characters. */
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{12,}+={0,2}");

  private GeometryValues() {}

  /** Returns whether the value has the fields of Debezium's Geometry, Geography or Point. */
  public static boolean isDebeziums(@Nullable Object value) {
    Map<?, ?> fields = fields(value);
    return fields.size() > 1
        && fields.get("wkb") != null
        && fields.containsKey("srid")
        && hasOnly(fields, DEBEZIUM_FIELDS);
  }

  /**
   * Reads Debezium's types, an object of {@code x} and {@code y}, WKT, and WKB as bytes, hex or
   * base64. WKB may follow an SRID, as MySQL stores it. Returns null for a value that is neither
   * text nor bytes nor such an object.
   */
  public static @Nullable Geometry read(Object value) {
    if (value instanceof Geometry geometry) {
      return geometry;
    } else if (value instanceof byte[] bytes) {
      return ofBytes(bytes);
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return ofBytes(bytes);
    } else if (value instanceof String text) {
      return ofText(text.strip());
    }
    Map<?, ?> fields = fields(value);
    Object wkb = fields.get("wkb");
    Geometry geometry = null;
    if (wkb != null && fields(wkb).isEmpty() && hasOnly(fields, DEBEZIUM_FIELDS)) {
      geometry = read(wkb);
    } else if (fields.get("x") instanceof Number x
        && fields.get("y") instanceof Number y
        && hasOnly(fields, POINT_FIELDS)) {
      geometry = Geometry.point(x.doubleValue(), y.doubleValue());
    }
    return geometry == null ? null : withSrid(geometry, fields.get("srid"));
  }

  private static Geometry withSrid(Geometry geometry, @Nullable Object srid) {
    if (srid == null) {
      return geometry;
    } else if (!(srid instanceof Number number) || number.doubleValue() != number.intValue()) {
      throw new BadRecordException("the geometry's srid is not an integer");
    } else if (geometry.srid() != 0 && geometry.srid() != number.intValue()) {
      throw new BadRecordException("the geometry's srid differs from the one in its WKB");
    } else {
      return geometry.withSrid(number.intValue());
    }
  }

  /** MySQL stores a little-endian SRID before the WKB, and the JDBC source sends those bytes. */
  private static Geometry ofBytes(byte[] bytes) {
    try {
      return Geometry.ofWkb(bytes);
    } catch (BadRecordException notWkb) {
      if (bytes.length <= Integer.BYTES || bytes[Integer.BYTES] != 1) {
        throw notWkb;
      }
      int srid = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt();
      return Geometry.ofWkb(Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length)).withSrid(srid);
    }
  }

  private static Geometry ofText(String text) {
    Matcher hex = HEX.matcher(text);
    try {
      if (hex.matches()) {
        return ofBytes(HexFormat.of().parseHex(hex.group(1)));
      }
      return BASE64.matcher(text).matches()
          ? ofBytes(Base64.getDecoder().decode(text))
          : Geometry.ofWkt(text);
    } catch (IllegalArgumentException e) {
      throw new BadRecordException("the geometry's hex or base64 text is incomplete");
    }
  }

  private static boolean hasOnly(Map<?, ?> fields, Set<String> names) {
    return fields.entrySet().stream()
        .allMatch(
            field -> field.getValue() == null || names.contains(String.valueOf(field.getKey())));
  }

  /** Returns no fields for a value that is not an object. */
  private static Map<?, ?> fields(@Nullable Object value) {
    if (value instanceof Struct struct) {
      Map<String, @Nullable Object> fields = new HashMap<>();
      for (Field field : struct.schema().fields()) {
        fields.put(field.name(), struct.getWithoutDefault(field.name()));
      }
      return fields;
    }
    return value instanceof Map<?, ?> map ? map : Map.of();
  }
}
