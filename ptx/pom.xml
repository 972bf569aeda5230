<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.mocknccl</groupId>
    <artifactId>mocknccl</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>mocknccl-ptx</artifactId>
  <description>Fatbins and PTX to JVM bytecode</description>

  <dependencies>
    <dependency>
      <groupId>io.airlift</groupId>
      <artifactId>aircompressor-v3</artifactId>
      <version>3.6</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
