package io.tenon.connect.core.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.core.metrics.MetricGroup;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableLeaseTest {
  private final SharedResources<String, FakeTable> tables = new SharedResources<>(FakeTable::close);

  private static final class FakeTable implements SharedTable {
    boolean obsolete;
    int closes;

    @Override
    public MetricGroup metrics() {
      return new MetricGroup();
    }

    @Override
    public boolean isObsolete() {
      return obsolete;
    }

    @Override
    public void close() {
      closes++;
    }
  }

  @Test
  void tableIsOpenedOnFirstUseAndClosedWithItsLastLease() {
    TableLease<String, FakeTable> first = lease();
    TableLease<String, FakeTable> second = lease();
    assertThat(first.getIfLeased()).isNull();
    FakeTable table = first.get();
    assertThat(second.get()).isSameAs(table);

    first.close();
    first.close();
    assertThat(table.closes).isZero();

    second.close();
    assertThat(table.closes).isOne();
  }

  @Test
  void obsoleteTableIsReplacedOnlyForTasksThatStartLater() {
    TableLease<String, FakeTable> running = lease();
    FakeTable old = running.get();
    old.obsolete = true;

    FakeTable replacement = lease().get();

    assertThat(replacement).isNotSameAs(old);
    assertThat(running.get()).isSameAs(old);
    running.close();
    assertThat(old.closes).isOne();
    assertThat(lease().get()).isSameAs(replacement);
  }

  @Test
  void taskKeepsTheTableThatItOpenedEvenIfThatFailsAtOnce() {
    FakeTable failed = new FakeTable();
    failed.obsolete = true;
    Iterator<FakeTable> opened = List.of(failed, new FakeTable()).iterator();

    assertThat(new TableLease<>(tables, "t", opened::next).get()).isSameAs(failed);
  }

  private TableLease<String, FakeTable> lease() {
    return new TableLease<>(tables, "t", FakeTable::new);
  }
}
