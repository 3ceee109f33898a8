package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.TypeMismatch;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** IPv4 and IPv6. */
final class AddressTypes {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern DOTTED =
      Pattern.compile(String.join("\\.", Collections.nCopies(4, OCTET)));
  private static final Pattern COLONS = Pattern.compile("[\\p{XDigit}:.]{2,45}");
  private static final Coercion NUMBER = Numbers.integer(0, 0xffff_ffffL).from(null);

  static final ColumnType IPV4 =
      NumberTypes.storedAsInteger(source -> AddressTypes::toIpv4, Integer.BYTES);
  static final ColumnType IPV6 =
      new ColumnType(
          source -> AddressTypes::toIpv6, (value, out) -> out.fixed((byte[]) value), new byte[16]);

  private AddressTypes() {}

  private static Object toIpv4(Object value) {
    String text = value instanceof String given ? given.strip() : "";
    Matcher octets = DOTTED.matcher(text);
    if (octets.matches()) {
      return IntStream.rangeClosed(1, 4)
          .mapToLong(i -> Long.parseLong(octets.group(i)))
          .reduce(0, (high, low) -> (high << Byte.SIZE) | low);
    } else if (value instanceof Number
        || (!text.isEmpty() && text.chars().allMatch(Character::isDigit))) {
      return NUMBER.apply(value);
    }
    throw TypeMismatch.expected("an IPv4 address", value);
  }

  private static Object toIpv6(Object value) {
    byte[] address =
        value instanceof byte[] || value instanceof ByteBuffer
            ? Scalars.toBytes(value)
            : parse(value);
    if (address.length == 4) {
      return ByteBuffer.allocate(16).putInt(8, 0xffff).put(12, address).array();
    } else if (address.length != 16) {
      throw TypeMismatch.expected("an IPv6 address", value);
    }
    return address;
  }

  /** The text is put in brackets so that InetAddress never looks it up as a host name. */
  private static byte[] parse(Object value) {
    String text = value instanceof String given ? given.strip() : "";
    String literal = DOTTED.matcher(text).matches() ? "::ffff:" + text : text;
    try {
      return COLONS.matcher(literal).matches()
          ? InetAddress.getByName("[" + literal + "]").getAddress()
          : new byte[0];
    } catch (UnknownHostException e) {
      throw TypeMismatch.expected("an IPv6 address", value);
    }
  }
}
