<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.mocknccl</groupId>
    <artifactId>mocknccl</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>mocknccl-benchmarks</artifactId>
  <description>Speed and size against baselines; never shipped</description>

  <dependencies>
    <dependency>
      <groupId>org.mocknccl</groupId>
      <artifactId>mocknccl-ptx</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
