package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.codec.ValueCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The bytes of values sort as the values do, and are read back unchanged. */
class ValueCodecTest {
  @Property(tries = 500, seed = "1")
  void wholeNumbers(@ForAll long a, @ForAll long b) {
    check("BIGINT", a, b, Long.compare(a, b));
  }

  @Property(tries = 500, seed = "1")
  void doubles(@ForAll long a, @ForAll long b) {
    check(
        "DOUBLE",
        Double.longBitsToDouble(a),
        Double.longBitsToDouble(b),
        Double.compare(Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
  }

  @Property(tries = 500, seed = "1")
  void decimals(@ForAll BigInteger a, @ForAll BigInteger b) {
    check("DECIMAL(60,2)", new BigDecimal(a, 2), new BigDecimal(b, 2), a.compareTo(b));
  }

  @Property(tries = 500, seed = "1")
  void bytes(@ForAll byte[] a, @ForAll byte[] b) {
    check("BYTES", a, b, Arrays.compareUnsigned(a, b));
  }

  @Test
  void equalValuesHaveOneCanonicalForm() {
    ValueCodec codec =
        ValueCodec.canonical(TypeNotation.parse("MAP<STRING, DOUBLE>", false).schema());
    NavigableMap<String, Double> map = new TreeMap<>(Map.of("a", -0.0, "b", 1.0));

    assertThat(encode(codec, map.descendingMap()))
        .isEqualTo(encode(codec, new TreeMap<>(Map.of("a", 0.0, "b", 1.0))));
  }

  private static void check(String type, Object a, Object b, int order) {
    ValueCodec codec = ValueCodec.exact(TypeNotation.parse(type, false).schema());
    BinaryInput in = new BinaryInput(encode(codec, a));

    assertThat(codec.read(in)).isEqualTo(a);
    assertThat(in.hasRemaining()).isFalse();
    assertThat(Integer.signum(Arrays.compareUnsigned(encode(codec, a), encode(codec, b))))
        .isEqualTo(Integer.signum(order));
  }

  private static byte[] encode(ValueCodec codec, Object value) {
    BinaryOutput out = new BinaryOutput();
    codec.write(out, value);
    return out.toByteArray();
  }
}
