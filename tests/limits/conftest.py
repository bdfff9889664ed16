from sandbox import box as box
