package io.tenon.connect.core.sink.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PackedValuesTest {
  @Property(tries = 300, seed = "11")
  void valuesComeBackEqualAndInOrder(@ForAll("rows") List<Object> values) {
    PackedValues.Writer writer = new PackedValues.Writer();
    values.forEach(writer::add);
    PackedValues.Reader reader = new PackedValues.Reader(writer.bytes(), writer.references());
    values.forEach(value -> assertThat(reader.next()).isEqualTo(value));
  }

  @Provide
  Arbitrary<List<Object>> rows() {
    return Arbitraries.<Object>oneOf(
            Arbitraries.longs(),
            Arbitraries.doubles().withSpecialValue(Double.NaN),
            Arbitraries.of(true, false),
            Arbitraries.bigDecimals(),
            Arbitraries.strings().ofMaxLength(3),
            Arbitraries.strings().ascii().ofMinLength(250).ofMaxLength(260))
        .injectNull(0.1)
        .list();
  }
}
